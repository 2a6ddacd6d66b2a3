import { send } from "../connection";
import type { Node } from "../graph/model";
import { field, numberOf, spell, textOf } from "../json";
import { Sliders, TextField, isWholeType } from "./fields";

function Knob({ node: { name, json } }: { node: Node }) {
  const value = field(json, "value") ?? null;
  const set = (to: string, gesture = "") => send({ do: "value", name, to, gesture });
  const limits = {
    min: numberOf(field(json, "min")),
    max: numberOf(field(json, "max")),
    whole: isWholeType(textOf(field(json, "type"))),
  };
  return (
    <div class={typeof value === "boolean" ? "knob flag" : "knob"}>
      <span class="label" title={textOf(field(json, "help")) || name}>
        {name}
      </span>
      {typeof value !== "boolean" && (
        <TextField label={`${name} value`} text={spell(value)} onCommit={set} />
      )}
      <Sliders label={name} value={value} limits={limits} onChange={set} />
    </div>
  );
}

export function Knobs({ nodes }: { nodes: Node[] }) {
  const knobs = nodes.filter((node) => node.kind === "knob");
  if (knobs.length === 0) return null;
  return (
    <section class="knobs" aria-label="Knobs">
      <header>
        <h2>Knobs</h2>
      </header>
      <div class="scroll">
        {knobs.map((node) => (
          <Knob key={node.id} node={node} />
        ))}
      </div>
    </section>
  );
}
