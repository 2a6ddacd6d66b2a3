// A patch's JSON. Numbers keep their spelling, since 1 and 1.0 differ, and members their order.

export class Numeral {
  constructor(readonly spelling: string) {}

  get value(): number {
    return Number(this.spelling);
  }

  get isInteger(): boolean {
    return !/[.eE]/.test(this.spelling);
  }
}

export type Json = null | boolean | string | Numeral | Json[] | Map<string, Json>;

const tokens = /"(?:[^"\\]|\\.)*"|\/\/.*|\/\*[^]*?\*\/|[[\]{}]|[^\s,:[\]{}"/]+/g;

/** For text that is known to be JSON, with comments or without. */
export function parseJson(text: string): Json {
  const rest = (text.match(tokens) ?? []).filter((token) => !token.startsWith("/")).reverse();
  const closes = (bracket: string) =>
    rest.length === 0 || (rest.at(-1) === bracket && !!rest.pop());
  function next(): Json {
    const token = rest.pop() ?? "null";
    if (token === "[") {
      const items: Json[] = [];
      while (!closes("]")) items.push(next());
      return items;
    }
    if (token === "{") {
      const object = new Map<string, Json>();
      while (!closes("}")) object.set(textOf(next()), next());
      return object;
    }
    return /^[-\d]/.test(token) ? new Numeral(token) : (JSON.parse(token) as Json);
  }
  return next();
}

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

export function spell(json: Json): string {
  if (json instanceof Numeral) return json.spelling;
  if (Array.isArray(json)) return `[${json.map(spell).join(", ")}]`;
  if (!(json instanceof Map)) return JSON.stringify(json);
  return `{${[...json].map(([name, item]) => `${spell(name)}: ${spell(item)}`).join(", ")}}`;
}

// The wrong kind reads as empty, so that a patch with mistakes can still be shown.

export function field(json: Json | undefined, name: string): Json | undefined {
  return json instanceof Map ? json.get(name) : undefined;
}

export function members(json: Json | undefined, name: string): [string, Json][] {
  const object = field(json, name);
  return object instanceof Map ? [...object] : [];
}

export function itemsOf(json: Json | undefined): Json[] {
  return Array.isArray(json) ? json : [];
}

export function textOf(json: Json | undefined): string {
  return typeof json === "string" ? json : "";
}

export function numberOf(json: Json | undefined): number | undefined {
  return json instanceof Numeral ? json.value : undefined;
}
