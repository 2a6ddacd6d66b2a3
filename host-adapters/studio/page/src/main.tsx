import { render } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { connect } from "./connection";
import { Graph } from "./graph/graph";
import { fusionHues, problemsByNode } from "./graph/marks";
import { type Node, allNodes, buildGraph } from "./graph/model";
import { type Json, parseJson } from "./json";
import { Catalog } from "./panels/catalog";
import { Inspector } from "./panels/inspector";
import { Kernels } from "./panels/kernels";
import { Knobs } from "./panels/knobs";
import { Conflict, LostConnection, Problems, Refusal } from "./panels/notices";
import { Toolbar } from "./panels/toolbar";
import { type Body, indexBodies } from "./patch";
import { Viewer, shownSource } from "./previews/viewer";
import type { PatchDocument } from "./protocol";
import { useShortcuts } from "./shortcuts";
import { type State, useStore } from "./store";
import "./styles/base.css";
import "./styles/graph.css";
import "./styles/panels.css";
import "./styles/shell.css";

/** Inside the selected frame, or beside the selected block. */
function bodyForNewBlocks(patch: Json, selected: Node | undefined): Body {
  const root = { scope: [], json: patch };
  const inside = selected?.contents && indexBodies(root).get(selected.path);
  return inside ?? selected?.body ?? root;
}

function Studio({ state, file }: { state: State; file: PatchDocument }) {
  const { catalog, types, plan, status, problems = [] } = state;
  const patch = useMemo(() => parseJson(file.text), [file.text]);
  const graph = useMemo(
    () => buildGraph(patch, { catalog, types, plan }),
    [patch, catalog, types, plan],
  );
  const hues = useMemo(() => fusionHues(plan), [plan]);
  const nodes = allNodes(graph);
  const selected = nodes.find((node) => node.id === state.selected);
  const faults = problemsByNode(nodes, problems);
  const previewed = shownSource(graph, state.previewed);
  useShortcuts(selected, status?.paused ?? false);
  useEffect(() => {
    document.title = `${file.unsaved ? "• " : ""}${file.path} – Heddle studio`;
  }, [file.path, file.unsaved]);
  return (
    <>
      <Toolbar file={file} status={status} />
      {file.conflict && <Conflict file={file} />}
      <main>
        <div class="patch">
          <Graph
            graph={graph}
            hues={hues}
            seconds={new Map(status?.profile.blocks?.map(({ path, seconds }) => [path, seconds]))}
            problems={faults}
            selected={selected?.id}
            previewed={previewed}
          />
          <Problems
            problems={problems}
            nodes={nodes}
            patchPath={file.path}
            running={!!status?.launched}
          />
        </div>
        <div class="side">
          <div class="live">
            <Viewer graph={graph} source={previewed} state={state} />
            <Knobs nodes={graph.nodes} />
          </div>
          {selected ? (
            <Inspector
              key={selected.id}
              node={selected}
              nodes={nodes}
              problems={faults.get(selected.id) ?? []}
            />
          ) : (
            <Kernels status={status} plan={plan} timing={state.timing} hues={hues} />
          )}
        </div>
      </main>
      {state.catalogOpen && (
        <Catalog types={catalog?.blocks ?? []} body={bodyForNewBlocks(patch, selected)} />
      )}
    </>
  );
}

function Page() {
  const state = useStore();
  return (
    <>
      {state.connection === "lost" && <LostConnection />}
      {state.document && state.types && <Studio state={state} file={state.document} />}
      {state.refusal && <Refusal text={state.refusal} />}
    </>
  );
}

render(<Page />, document.body);
connect();
