// A block's inputs, settings and code.
import { send } from "../connection";
import { edit } from "../edits";
import type { Node, Port } from "../graph/model";
import { type Json, Numeral, field, isJson, itemsOf, members, spell, textOf } from "../json";
import { isLoop } from "../patch";
import type { Problem, SettingType } from "../protocol";
import { CodeEditor } from "./code-editor";
import { Sliders, TextField, isWholeType } from "./fields";

// A link or a word is typed without its quotes, unless it could be taken for JSON.
function typedForm(json: Json | undefined): string {
  if (json === undefined) return "";
  return typeof json === "string" && json !== "" && !isJson(json) ? json : spell(json);
}

function fromTyped(text: string): string | undefined {
  if (text === "") return undefined;
  return isJson(text) || /^[[{"]/.test(text) ? text : spell(text);
}

const defaultText = (value: unknown) =>
  value === undefined ? "" : typeof value === "string" ? value : JSON.stringify(value);

function InputRow({ node, port: { name, value } }: { node: Node; port: Port }) {
  const type = node.type?.inputs.find((each) => each.name === name);
  const literal = value instanceof Map ? field(value, "value") : value;
  const declared = textOf(field(value, "type")) || (type?.type ?? "any");
  const lanes = Array.isArray(literal) ? literal : [literal];
  const spelledWhole = lanes.every((lane) => lane instanceof Numeral && lane.isInteger);
  const whole = declared === "any" ? spelledWhole : isWholeType(declared);
  const slide = (json: string, gesture: string) => {
    const to = value instanceof Map ? `{"type": ${spell(declared)}, "value": ${json}}` : json;
    send({ do: "value", name: `${node.path}.${name}`, to, gesture });
  };
  return (
    <div class="row">
      <span class="label" title={type?.help ?? name}>
        {name}
      </span>
      <TextField
        label={`input ${name}`}
        text={typedForm(value)}
        placeholder={defaultText(type?.default) || (type?.optional ? "optional" : "link or value")}
        list="links"
        onCommit={(text) => edit([{ set: "port", path: node.path, name, to: fromTyped(text) }])}
      />
      <Sliders
        label={name}
        value={literal}
        limits={{ min: type?.min, max: type?.max, whole }}
        onChange={slide}
      />
    </div>
  );
}

function SettingRow({ node, type }: { node: Node; type: SettingType }) {
  const { name, help, kind } = type;
  const text = typedForm(field(field(node.json, "set"), name));
  const set = (typed: string) =>
    edit([{ set: "setting", path: node.path, name, to: fromTyped(typed) }]);
  const choices = kind === "bool" ? ["false", "true"] : type.choices;
  const current = text || defaultText(type.default);
  return (
    <div class="row">
      <span class="label" title={help}>
        {name}
      </span>
      {choices ? (
        <select
          aria-label={`setting ${name}`}
          value={current}
          onChange={(event) => set(event.currentTarget.value)}
        >
          {[...new Set([...choices, current])].map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        <TextField
          label={`setting ${name}`}
          text={text}
          placeholder={defaultText(type.default)}
          onCommit={set}
        />
      )}
    </div>
  );
}

function Code({ node, name, problems }: { node: Node; name: string; problems: Problem[] }) {
  const written = field(field(node.json, "set"), name);
  const code = Array.isArray(written) ? itemsOf(written).map(textOf).join("\n") : textOf(written);
  const apply = (typed: string, gesture: string) => {
    const asLines = Array.isArray(written) || (typed.includes("\n") && !code.includes("\n"));
    const to = spell(asLines ? typed.split("\n") : typed);
    edit([{ set: "setting", path: node.path, name, to }], gesture);
  };
  return (
    <CodeEditor
      code={code}
      problems={problems.filter((each) => each.port === name)}
      onChange={apply}
    />
  );
}

/** With those that the type lacks, so that a misspelt one can be removed. */
function settingsOf(node: Node): SettingType[] {
  const known = node.type?.settings ?? [];
  const strays = members(node.json, "set").filter(
    ([name]) => !known.some((each) => each.name === name),
  );
  return [
    ...known,
    ...strays.map(([name]): SettingType => ({ name, help: "", kind: "any", required: false })),
  ];
}

export function BlockForm({ node, problems }: { node: Node; problems: Problem[] }) {
  const settings = settingsOf(node);
  const isFile = node.type?.file !== undefined || /[/\\]/.test(textOf(field(node.json, "type")));
  const code = settings.filter((setting) => setting.kind === "code" && !isFile);
  const others = settings.filter((setting) => setting.kind !== "code");
  const inputs = node.inputs.filter(
    (port) => !(isLoop(node.json) && port.name === "index" && port.value === undefined),
  );
  const addInput = (name: string) => {
    if (!inputs.some((port) => port.name === name))
      edit([{ set: "port", path: node.path, name, to: "0" }]);
  };
  return (
    <div class="scroll form">
      {code.map(({ name }) => (
        <Code key={name} node={node} name={name} problems={problems} />
      ))}
      {code.length === 0 && <p class="muted">{node.type?.help}</p>}
      {isFile && (
        <p class="muted">
          This block is a file. Edit it in your own editor: it reloads when it is saved.
        </p>
      )}
      <div class="columns">
        <div>
          {(inputs.length > 0 || node.type?.open_inputs) && <h3>Inputs</h3>}
          {inputs.map((port) => (
            <InputRow key={port.name} node={node} port={port} />
          ))}
          {node.type?.open_inputs && (
            <div class="row fresh">
              <TextField
                label="new input"
                text=""
                placeholder="+ name a new input"
                onCommit={addInput}
              />
            </div>
          )}
        </div>
        <div>
          {others.length > 0 && <h3>Settings</h3>}
          {others.map((type) => (
            <SettingRow key={type.name} node={node} type={type} />
          ))}
        </div>
      </div>
    </div>
  );
}
