// Finding one's way in a patch. A scope is the path of a body: [], ["loop"], ["choice", "then"].
import { type Json, field, itemsOf, members, textOf } from "./json";

export interface Body {
  scope: string[];
  json: Json;
  /** The region that it belongs to, unless it is the patch itself. */
  region?: Json;
}

export function pathOf(scope: string[], name: string): string {
  return [...scope, name].join("/");
}

export function splitPath(path: string): { scope: string[]; name: string } {
  const scope = path.split("/");
  return { name: scope.pop() ?? "", scope };
}

export function splitLink(link: string): { name: string; port: string } {
  const [name = "", ...rest] = link.split(".");
  return { name, port: rest.join(".") };
}

export function bodiesOf(path: string, region: Json): Body[] {
  const cases = itemsOf(field(region, "cases"));
  const named: [string[], Json | undefined][] = [
    [[], field(region, "body")],
    [["then"], field(region, "then")],
    [["else"], field(region, "else")],
    ...cases.map((json, index): [string[], Json] => [[String(index)], json]),
  ];
  return named.flatMap(([rest, json]) =>
    json instanceof Map ? { scope: [...path.split("/"), ...rest], json, region } : [],
  );
}

/** The body and all those inside it, by their scope as a path. */
export function indexBodies(body: Body, index = new Map<string, Body>()): Map<string, Body> {
  index.set(body.scope.join("/"), body);
  for (const [name, block] of members(body.json, "blocks")) {
    for (const inner of bodiesOf(pathOf(body.scope, name), block)) indexBodies(inner, index);
  }
  return index;
}

/** A port holds one link, or a shape that lists some, or a literal. */
export function linksIn(port: Json | undefined): string[] {
  return (Array.isArray(port) ? port : [port]).filter((item) => typeof item === "string");
}

export function isLoop(block: Json | undefined): boolean {
  return ["flow.repeat", "flow.while"].includes(textOf(field(block, "type")));
}

/** The names that a body can link to besides its blocks. */
export function givenNames(body: Body): string[] {
  const given = body.region ? members(body.region, "in") : members(body.json, "inputs");
  return [...given.map(([name]) => name), ...(isLoop(body.region) ? ["index"] : [])];
}

export function blockNames(body: Body): string[] {
  return members(body.json, "blocks").map(([name]) => name);
}

export function freeName(wanted: string, taken: string[]): string {
  let name = wanted;
  for (let number = 2; taken.includes(name); number++) name = `${wanted}${number}`;
  return name;
}
