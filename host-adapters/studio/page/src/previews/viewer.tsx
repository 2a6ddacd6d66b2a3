// One large preview, over a thumbnail of each output.
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { send } from "../connection";
import { classes, layoutText, numberText } from "../format";
import { type Contents, type Port, allNodes, portOfLink } from "../graph/model";
import { pathOf } from "../patch";
import type { Source } from "../protocol";
import { type State, update } from "../store";
import { sameSource, usePreview } from "./feed";
import { paint } from "./paint";
import type { Values } from "./values";

const largeSize = 512;
const thumbnailSize = 64;
const mostThumbnails = 24;

function numberAt({ numbers, wide, type }: Values, index: number, digits: number): string {
  const value = numbers[index] ?? NaN;
  return type.startsWith("bool")
    ? String(value !== 0)
    : (wide?.[index]?.toString() ?? numberText(value, digits));
}

function Numbers({ values, small }: { values: Values; small: boolean }) {
  const count = values.numbers.length;
  if (count === 0) return <span class="muted">empty</span>;
  if (small) return <span class="figure">{numberAt(values, 0, 3) + (count > 1 ? "…" : "")}</span>;
  const columns = values.channels > 1 ? values.channels : Math.min(values.extents.at(-1) ?? 1, 4);
  return (
    <div
      class={classes("numbers", count === 1 && "single")}
      style={{ "--columns": Math.min(columns, 4) }}
    >
      {Array.from({ length: count }, (_, index) => (
        <span key={index}>{numberAt(values, index, count === 1 ? 7 : 5)}</span>
      ))}
    </div>
  );
}

function Picture({ values, size }: { values: Values; size: number }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    if (canvas.current) paint(canvas.current, values, Math.round(size * 1.5));
  }, [values, size]);
  if (values.form === "numbers") return <Numbers values={values} small={size === thumbnailSize} />;
  const coarse = values.form === "image" && Math.max(...values.extents) < size / 4;
  return <canvas ref={canvas} class={classes(coarse && "coarse")} />;
}

function Thumbnail({ name, source, shown }: { name: string; source: Source; shown: boolean }) {
  const preview = usePreview({ ...source, size: thumbnailSize });
  return (
    <button
      class="thumbnail"
      aria-pressed={shown}
      title={name}
      onClick={() => update({ previewed: source })}
    >
      <span class="stage">
        {preview && "form" in preview && <Picture values={preview} size={thumbnailSize} />}
      </span>
      <span class="label">{name}</span>
    </button>
  );
}

function Large({
  source,
  title,
  port,
  waiting,
}: {
  source: Source;
  title: string;
  port?: Port;
  waiting: string;
}) {
  const preview = usePreview({ ...source, size: largeSize });
  const values = preview && "form" in preview ? preview : undefined;
  const hasRange = values && values.form !== "numbers" && values.low <= values.high;
  return (
    <>
      <header>
        <h2>{title}</h2>
        <span class="mono muted">{port?.layout && layoutText(port.layout)}</span>
        {hasRange && (
          <span class="mono muted end" title="The range of the values shown">
            {numberText(values.low, 3)} … {numberText(values.high, 3)}
          </span>
        )}
        {values && values.nonFinite > 0 && (
          <span class="mono bad">{values.nonFinite} not finite</span>
        )}
      </header>
      <div class="stage large" data-form={values?.form} data-frame={values?.frame}>
        {values ? (
          <Picture values={values} size={largeSize} />
        ) : (
          <p class="muted">{preview && "refusal" in preview ? preview.refusal : waiting}</p>
        )}
      </div>
    </>
  );
}

function outputsOf(graph: Contents): { name: string; source: Source }[] {
  return graph.nodes.flatMap(({ kind, name, json }) => {
    const port = kind === "output" && typeof json === "string" && portOfLink(graph.nodes, [], json);
    return port && port.source ? { name, source: port.source } : [];
  });
}

function portOf(graph: Contents, source: Source | undefined): Port | undefined {
  const ports = allNodes(graph).flatMap((node) => [...node.outputs, ...node.inputs]);
  return ports.find((port) => sameSource(port.source, source));
}

/** The link that was clicked, while the patch has it, or else the first output. */
export function shownSource(graph: Contents, previewed: Source | undefined): Source | undefined {
  return portOf(graph, previewed) ? previewed : outputsOf(graph)[0]?.source;
}

function waitingText({ problems, status }: State): string {
  if (problems?.some((problem) => problem.severity === "error"))
    return "A new preview starts once the patch has no errors.";
  return status?.paused
    ? "Paused. Step to run a frame with this preview."
    : "Preparing the preview…";
}

export function Viewer({
  graph,
  source,
  state,
}: {
  graph: Contents;
  source?: Source;
  state: State;
}) {
  const outputs = outputsOf(graph).slice(0, mostThumbnails);
  const sources = outputs.map((output) => ({ ...output.source, size: thumbnailSize }));
  if (source) sources.push({ ...source, size: largeSize });
  useEffect(() => {
    const watch = () => {
      const shown = !document.hidden;
      send({ do: "watch", sources: shown ? sources : [], timing: shown && state.timing });
    };
    watch();
    document.addEventListener("visibilitychange", watch);
    return () => document.removeEventListener("visibilitychange", watch);
  }, [JSON.stringify(sources), state.timing, state.connection]);
  const output = outputs.find((each) => sameSource(each.source, source));
  return (
    <section class="viewer" aria-label="Preview">
      <div class="main-preview">
        {source ? (
          <Large
            source={source}
            title={output?.name ?? pathOf(source.scope, source.link)}
            port={portOf(graph, source)}
            waiting={waitingText(state)}
          />
        ) : (
          <p class="stage large muted">The patch has no outputs. Click a link to see its value.</p>
        )}
      </div>
      <div class="thumbnails">
        {outputs.map((each) => (
          <Thumbnail key={each.name} {...each} shown={each === output} />
        ))}
      </div>
    </section>
  );
}
