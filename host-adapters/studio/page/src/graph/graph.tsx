// The graph's pane: keeps the layout up to date, and turns clicks and drags into actions.
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { ElkNode } from "elkjs/lib/elk-api";
import { edit, link } from "../edits";
import { Icon } from "../panels/icon";
import { pathOf } from "../patch";
import type { Source } from "../protocol";
import { update } from "../store";
import { type Geometry, describeGraph, layOut } from "./layout";
import { type Contents, allNodes } from "./model";
import { type Scene, Shapes } from "./shapes";
import { type Point, useViewport } from "./viewport";

const leastDrag = 4;

/** The last graph that has a layout stays on show until the next one has. */
function useLayout(graph: Contents): { graph: Contents; geometry: Geometry } | undefined {
  const description = useMemo(() => JSON.stringify(describeGraph(graph)), [graph]);
  const [done, setDone] = useState<{ description: string; geometry: Geometry }>();
  const shown = useRef<{ graph: Contents; geometry: Geometry }>(undefined);
  useEffect(() => {
    let wanted = true;
    layOut(JSON.parse(description) as ElkNode).then(
      (geometry) => wanted && setDone({ description, geometry }),
      (error: unknown) => update({ refusal: `The graph cannot be laid out: ${String(error)}` }),
    );
    return () => {
      wanted = false;
    };
  }, [description]);
  if (done?.description === description) shown.current = { graph, geometry: done.geometry };
  return shown.current;
}

function partsAt(graph: Contents, element: unknown) {
  const idOf = (kind: string) =>
    element instanceof Element
      ? element.closest(`[data-${kind}]`)?.getAttribute(`data-${kind}`)
      : null;
  const nodes = allNodes(graph);
  const node = nodes.find((each) => each.id === idOf("node"));
  const input = node?.inputs.find((port) => port.id === idOf("port"));
  const output = node?.outputs.find((port) => port.id === idOf("port"));
  // A short wire lies wholly within reach of the input that it ends at.
  const wire = [graph, ...nodes.flatMap((each) => each.contents ?? [])]
    .flatMap((contents) => contents.wires)
    .find((each) => each.id === idOf("wire") || each.to === input);
  return { node, input, output, wire, source: (input ?? output)?.source };
}

type Parts = ReturnType<typeof partsAt>;

function click({ node, wire, source }: Parts): void {
  const previewed = wire?.source ?? source;
  update(previewed ? { previewed } : { selected: node?.id });
}

function drop(source: Source, { node, input, output }: Parts): void {
  if (node && output && node.path === source.scope.join("/")) {
    edit([{ set: "output", path: pathOf(source.scope, output.name), to: source.link }]);
  } else if (node && !output) {
    link(source, node, input);
  }
}

interface Press {
  parts: Parts;
  start: PointerEvent;
  last: PointerEvent;
  dragging: boolean;
}

export function Graph({ graph, ...marks }: Omit<Scene, "geometry"> & { graph: Contents }) {
  const pane = useRef<HTMLDivElement>(null);
  const shown = useLayout(graph);
  const viewport = useViewport(pane, shown?.geometry ?? { width: 0, height: 0 });
  const press = useRef<Press>(undefined);
  const [thread, setThread] = useState<[Point, Point]>();
  const selectedBox = shown?.geometry.boxes.get(marks.selected ?? "");
  useEffect(() => selectedBox && viewport.reveal(selectedBox), [selectedBox]);

  const move = (event: PointerEvent) => {
    const now = press.current;
    if (!now) return;
    const distance = Math.hypot(
      event.clientX - now.start.clientX,
      event.clientY - now.start.clientY,
    );
    if (!now.dragging && distance < leastDrag) return;
    if (now.parts.source) {
      setThread([viewport.inGraph(now.start), viewport.inGraph(event)]);
    } else {
      pane.current?.setPointerCapture(event.pointerId);
      viewport.pan(event.clientX - now.last.clientX, event.clientY - now.last.clientY);
    }
    press.current = { ...now, last: event, dragging: true };
  };
  const cancel = () => {
    press.current = undefined;
    setThread(undefined);
  };
  const release = (event: PointerEvent) => {
    const { parts, dragging } = press.current ?? {};
    cancel();
    if (parts && !dragging) click(parts);
    if (parts?.source && dragging)
      drop(parts.source, partsAt(graph, document.elementFromPoint(event.clientX, event.clientY)));
  };

  return (
    <div class="graph">
      <div
        class="canvas"
        ref={pane}
        onPointerDown={(event) => {
          const parts = partsAt(graph, event.target);
          if (event.button <= 1)
            press.current = { parts, start: event, last: event, dragging: false };
        }}
        onPointerMove={move}
        onPointerUp={release}
        onPointerLeave={cancel}
        onKeyDown={(event) => event.key === "Enter" && click(partsAt(graph, event.target))}
        onWheel={(event) => {
          event.preventDefault();
          viewport.zoom(Math.exp(-event.deltaY / (event.deltaMode === 0 ? 600 : 20)), event);
        }}
      >
        <svg aria-label="The patch">
          <g transform={viewport.transform}>
            {shown && (
              <Shapes contents={shown.graph} scene={{ ...marks, geometry: shown.geometry }} />
            )}
            {thread && (
              <path
                class="thread"
                d={`M${thread[0].x} ${thread[0].y}L${thread[1].x} ${thread[1].y}`}
              />
            )}
          </g>
        </svg>
        {!shown && <p class="muted">Laying out the patch…</p>}
      </div>
      <div class="graph-tools">
        <button onClick={() => update({ catalogOpen: true })} title="Add a block (A)">
          <Icon name="plus" /> Add block
        </button>
        <span class="hint">Click a link to preview it. Drag from an output to link it.</span>
        <button aria-label="Zoom out" title="Zoom out" onClick={() => viewport.zoom(0.8)}>
          <Icon name="minus" />
        </button>
        <button aria-label="Zoom in" title="Zoom in" onClick={() => viewport.zoom(1.25)}>
          <Icon name="plus" />
        </button>
        <button aria-label="Fit" title="Fit the whole patch" onClick={viewport.fit}>
          <Icon name="fit" />
        </button>
      </div>
    </div>
  );
}
