// All that the page knows, except the previews' data.
import { useLayoutEffect, useState } from "preact/hooks";
import type { Source, Topics } from "./protocol";

export interface State extends Partial<Topics> {
  connection: "opening" | "open" | "lost";
  /** The id of a node of the graph. */
  selected?: string;
  previewed?: Source;
  timing: boolean;
  catalogOpen: boolean;
}

let state: State = { connection: "opening", timing: true, catalogOpen: false };
let listener: ((state: State) => void) | undefined;

export function update(changes: Partial<State>): void {
  state = { ...state, ...changes };
  listener?.(state);
}

/** For the one component at the top. */
export function useStore(): State {
  const [current, setCurrent] = useState(state);
  useLayoutEffect(() => {
    listener = setCurrent;
    setCurrent(state);
  }, []);
  return current;
}
