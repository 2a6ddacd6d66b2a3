// What needs the user's attention: the connection, the file, a refused edit, the patch's problems.
import { useEffect } from "preact/hooks";
import { send } from "../connection";
import { nodeAtFault } from "../graph/marks";
import type { Node } from "../graph/model";
import type { PatchDocument, Problem } from "../protocol";
import { update } from "../store";
import { Icon } from "./icon";

const refusalMilliseconds = 8000;

export function LostConnection() {
  return (
    <div class="banner error" role="alert">
      The connection to heddle studio is lost, and edits made now go nowhere, except that the open
      code is sent when it is back. If it was started again, open the new address that it printed.
    </div>
  );
}

export function Conflict({ file }: { file: PatchDocument }) {
  return (
    <div class="banner warning" role="alert">
      <span>
        {file.fileFault
          ? `The file changed on disk, and cannot be loaded. ${file.fileFault}`
          : "The file changed on disk, and this page has edits that it lacks."}
      </span>
      {!file.fileFault && <button onClick={() => send({ do: "revert" })}>Load the file</button>}
      <button onClick={() => send({ do: "save", overwrite: true })}>Overwrite the file</button>
    </div>
  );
}

export function Refusal({ text }: { text: string }) {
  const dismiss = () => update({ refusal: undefined });
  useEffect(() => {
    const timer = setTimeout(dismiss, refusalMilliseconds);
    return () => clearTimeout(timer);
  }, [text]);
  return (
    <div class="refusal" role="alert">
      <span>{text}</span>
      <button class="plain" aria-label="Dismiss" onClick={dismiss}>
        <Icon name="close" />
      </button>
    </div>
  );
}

// A line of the patch itself is left out: it counts in the edited text, which no file holds yet.
function placeText({ block, port, file, line, codeLine }: Problem, patchPath: string): string {
  const inFile = file && file !== patchPath ? file + (line > 0 ? `:${line}` : "") : "";
  const inCode = codeLine > 0 ? `line ${codeLine}` : port;
  return [block, inCode, inFile].filter(Boolean).join(" · ");
}

export function Problems({
  problems,
  nodes,
  patchPath,
  running,
}: {
  problems: Problem[];
  nodes: Node[];
  patchPath: string;
  running: boolean;
}) {
  if (problems.length === 0) return null;
  const failing = problems.some((problem) => problem.severity === "error");
  return (
    <section class="problems" aria-label="Problems">
      {failing && (
        <p>
          {running
            ? "The last good version keeps running."
            : "The patch starts once this is mended."}
        </p>
      )}
      {problems.map((problem, index) => (
        <button
          key={index}
          class={problem.severity}
          onClick={() => update({ selected: nodeAtFault(nodes, problem)?.id })}
        >
          <b>{placeText(problem, patchPath)}</b> {problem.message}
        </button>
      ))}
    </section>
  );
}
