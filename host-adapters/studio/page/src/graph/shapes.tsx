// Draws a body. What the pointer does is the graph's business, which goes by the data attributes.
import { classes, durationText } from "../format";
import type { Problem, Source } from "../protocol";
import { sameSource } from "../previews/feed";
import { type Box, type Geometry, outputLabel, wiredPorts } from "./layout";
import { worstSeverity } from "./marks";
import * as metrics from "./metrics";
import type { Contents, Node, Port, Wire } from "./model";
import type { Point } from "./viewport";

export interface Scene {
  geometry: Geometry;
  hues: Map<string, number>;
  seconds: Map<string, number>;
  problems: Map<string, Problem[]>;
  selected?: string;
  previewed?: Source;
}

const nowhere: Box = { x: 0, y: 0, width: 0, height: 0 };
const boxOf = (scene: Scene, id: string) => scene.geometry.boxes.get(id) ?? nowhere;

function roundedPath(points: Point[]): string {
  const toward = (from: Point, to: Point) => {
    const share = Math.min(0.5, 6 / (Math.hypot(to.x - from.x, to.y - from.y) || 1));
    return `${from.x + (to.x - from.x) * share} ${from.y + (to.y - from.y) * share}`;
  };
  const parts = points.map((point, index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    if (!before || !after) return `${before ? "L" : "M"}${point.x} ${point.y}`;
    return `L${toward(point, before)}Q${point.x} ${point.y} ${toward(point, after)}`;
  });
  return parts.join("");
}

function WireShape({ wire, scene }: { wire: Wire; scene: Scene }) {
  const path = roundedPath(scene.geometry.routes.get(wire.id) ?? []);
  const previewed = sameSource(wire.source, scene.previewed);
  return (
    <g
      class={classes("wire", wire.feedback && "feedback", previewed && "previewed")}
      data-wire={wire.id}
    >
      <title>{`${wire.source.link} ${metrics.layoutOf(wire.from)}`}</title>
      <path class="reach" d={path} />
      <path class="line" d={path} />
    </g>
  );
}

function InputLabel({ port, x, y }: Point & { port: Port }) {
  const literal = metrics.literalOf(port);
  return (
    <text class="small" x={x} y={y}>
      {port.name}
      {literal && <tspan class="literal">{` ${literal}`}</tspan>}
    </text>
  );
}

function Badge({ problems, x, y }: Point & { problems: Problem[] | undefined }) {
  if (!worstSeverity(problems)) return null;
  return (
    <g class="badge">
      <title>{problems?.map((problem) => problem.message).join("\n")}</title>
      <circle cx={x} cy={y} r={8} />
      <text x={x} y={y + 4}>
        !
      </text>
    </g>
  );
}

function nodeClass(node: Node, scene: Scene): string {
  return classes(
    node.kind,
    node.unused && "unused",
    scene.selected === node.id && "selected",
    worstSeverity(scene.problems.get(node.id)),
  );
}

function Leaf({ node, wired, scene }: { node: Node; wired: Set<string>; scene: Scene }) {
  const { x, y, width } = boxOf(scene, node.id);
  const { height } = metrics.faceOf(node, wired);
  const pill = metrics.isPill(node);
  const top = y + (!pill && node.inputs.length > 0 ? metrics.portRowHeight : 0);
  const hue = pill ? undefined : scene.hues.get(node.path);
  const seconds = pill ? undefined : scene.seconds.get(node.path);
  const faulty = scene.problems.get(node.id)?.map((problem) => problem.port);
  return (
    <g
      class={classes("node", nodeClass(node, scene), hue !== undefined && "fused")}
      style={{ "--hue": hue }}
      data-node={node.id}
      role="button"
      tabIndex={0}
      aria-label={`${node.kind} ${node.path}`}
    >
      <rect class="face" x={x} y={y} width={width} height={height} rx={pill ? 9 : 6} />
      <text class="name" x={x + metrics.inset} y={top + (pill ? 16 : 18)}>
        {metrics.nameOf(node)}
      </text>
      {!pill && (
        <text class="small" x={x + metrics.inset} y={top + 31}>
          {metrics.typeOf(node)}
        </text>
      )}
      {seconds ? (
        <text class="small time" x={x + width - metrics.inset + 2} y={top + 18}>
          {durationText(seconds)}
        </text>
      ) : null}
      {node.inputs.map((port) => {
        const at = boxOf(scene, port.id);
        const empty = port.value === undefined;
        return (
          <g
            key={port.id}
            class={classes("port", empty && "empty", faulty?.includes(port.name) && "faulty")}
            data-port={port.id}
          >
            <circle class="reach" cx={at.x} cy={y} r={9} />
            <circle class="dot" cx={at.x} cy={y} r={3} />
            {!pill && <InputLabel port={port} x={at.x - 3} y={y + 15} />}
          </g>
        );
      })}
      {node.outputs.map((port) => {
        const at = boxOf(scene, port.id);
        const bottom = y + height;
        const stub = `M${at.x} ${bottom}V${at.y}`;
        const previewed = sameSource(port.source, scene.previewed);
        return (
          <g
            key={port.id}
            class={classes("port source", previewed && "previewed")}
            data-port={port.id}
          >
            <path class="reach" d={stub} />
            {wired.has(port.id) && <path class="line" d={stub} />}
            {wired.has(port.id) && (
              <text class="small layout" x={at.x + 7} y={bottom + 13}>
                {metrics.layoutOf(port)}
              </text>
            )}
            {metrics.namesOutputs(node) && (
              <text class="small" x={at.x - 3} y={bottom - 8}>
                {port.name}
              </text>
            )}
            <circle class="reach" cx={at.x} cy={bottom} r={9} />
            <circle class="dot" cx={at.x} cy={bottom} r={3.5} />
          </g>
        );
      })}
      <Badge problems={scene.problems.get(node.id)} x={x + width - 2} y={y + 1} />
    </g>
  );
}

function Frame({ node, contents, scene }: { node: Node; contents: Contents; scene: Scene }) {
  const { x, y, width, height } = boxOf(scene, node.id);
  const pill = (port: Port, isInput: boolean) => {
    const box = boxOf(scene, port.id);
    const label = { x: box.x + metrics.inset, y: box.y + 14 };
    const previewed = sameSource(port.source, scene.previewed);
    return (
      <g key={port.id} class={classes("port source", previewed && "previewed")} data-port={port.id}>
        <rect class="gate" {...box} rx={box.height / 2} />
        {isInput ? (
          <InputLabel port={port} {...label} />
        ) : (
          <text class="small" {...label}>
            {port.name}
            <tspan class="layout">{outputLabel(port).slice(port.name.length)}</tspan>
          </text>
        )}
      </g>
    );
  };
  return (
    <g class={classes("frame", nodeClass(node, scene))} data-node={node.id}>
      <rect class="face" x={x} y={y} width={width} height={height} rx={10} />
      <text class="name" x={x + metrics.inset + 2} y={y + 31} role="button" tabIndex={0}>
        {metrics.nameOf(node)}
      </text>
      <text class="small" x={x + metrics.inset + 2} y={y + 45}>
        {metrics.typeOf(node)}
      </text>
      <Shapes contents={contents} scene={scene} />
      {node.inputs.map((port) => pill(port, true))}
      {node.outputs.map((port) => pill(port, false))}
      <Badge problems={scene.problems.get(node.id)} x={x + width - 2} y={y + 1} />
    </g>
  );
}

export function Shapes({ contents, scene }: { contents: Contents; scene: Scene }) {
  const wired = wiredPorts(contents);
  return (
    <>
      {contents.wires.map((wire) => (
        <WireShape key={wire.id} wire={wire} scene={scene} />
      ))}
      {contents.nodes.map((node) =>
        node.contents ? (
          <Frame key={node.id} node={node} contents={node.contents} scene={scene} />
        ) : (
          <Leaf key={node.id} node={node} wired={wired} scene={scene} />
        ),
      )}
    </>
  );
}
