// The selected node.
import { addOutput, edit, remove, rename } from "../edits";
import type { Node } from "../graph/model";
import { field, spell, textOf } from "../json";
import { givenNames } from "../patch";
import type { Problem } from "../protocol";
import { update } from "../store";
import { BlockForm } from "./block-form";
import { TextField } from "./fields";
import { Icon } from "./icon";

function linksFor(node: Node, nodes: Node[]): string[] {
  const siblings = nodes.filter(
    (each) => each.kind === "block" && each.body === node.body && each !== node,
  );
  const outputs = siblings.flatMap((each) =>
    each.outputs.flatMap((port) => port.source?.link ?? []),
  );
  return [...givenNames(node.body), ...outputs];
}

function OtherForm({ node: { kind, path, json } }: { node: Node }) {
  if (kind === "branch") return <p class="form muted">New blocks go into this branch.</p>;
  const isOutput = kind === "output";
  return (
    <div class="form">
      <div class="row wide">
        <span class="label">{isOutput ? "link" : "definition"}</span>
        <TextField
          label={isOutput ? "link" : "definition"}
          text={typeof json === "string" ? json : spell(json)}
          list={isOutput ? "links" : undefined}
          onCommit={(to) => edit([{ set: isOutput ? "output" : "input", path, to }])}
        />
      </div>
    </div>
  );
}

export function Inspector({
  node,
  nodes,
  problems,
}: {
  node: Node;
  nodes: Node[];
  problems: Problem[];
}) {
  const isBlock = node.kind === "block";
  const links = isBlock ? node.outputs.flatMap((port) => port.source?.link ?? []) : [];
  const [link] = links;
  return (
    <section class="inspector" aria-label="Selection">
      <header>
        {node.body.scope.length > 0 && (
          <span class="muted scope">{node.body.scope.join(" / ")} /</span>
        )}
        {isBlock ? (
          <TextField label="name" text={node.name} onCommit={(name) => rename(node, name)} />
        ) : (
          <h2>{node.name}</h2>
        )}
        <span class="mono muted" title={node.type?.help}>
          {isBlock ? textOf(field(node.json, "type")) : node.kind}
        </span>
        <span class="end" />
        {link !== undefined && links.length === 1 && (
          <button onClick={() => addOutput(node.body, link)}>Make output</button>
        )}
        {links.length > 1 && (
          <select
            aria-label="Make output"
            value=""
            onChange={(event) => addOutput(node.body, event.currentTarget.value)}
          >
            <option value="" hidden>
              Make output
            </option>
            {links.map((each) => (
              <option key={each}>{each}</option>
            ))}
          </select>
        )}
        {node.kind !== "branch" && <button onClick={() => remove(node)}>Delete</button>}
        <button class="plain" aria-label="Close" onClick={() => update({ selected: undefined })}>
          <Icon name="close" />
        </button>
      </header>
      {isBlock ? <BlockForm node={node} problems={problems} /> : <OtherForm node={node} />}
      <datalist id="links">
        {linksFor(node, nodes).map((each) => (
          <option key={each} value={each} />
        ))}
      </datalist>
    </section>
  );
}
