import { useLayoutEffect } from "preact/hooks";
import { send } from "./connection";
import { remove } from "./edits";
import type { Node } from "./graph/model";
import { update } from "./store";

function actionFor(event: KeyboardEvent, selected: Node | undefined, paused: boolean) {
  const key = event.key.toLowerCase();
  const isIn = (selector: string) =>
    event.target instanceof Element && !!event.target.closest(selector);
  const command = event.ctrlKey || event.metaKey;
  if (command && key === "s") return () => send({ do: "save", overwrite: false });
  if (event.altKey || isIn("input[type=text], select, .code, dialog")) return undefined;
  if (command)
    return key === "z" ? () => send({ do: event.shiftKey ? "redo" : "undo" }) : undefined;
  if (key === " " && !isIn("button, input")) return () => send({ do: paused ? "play" : "pause" });
  if (key === ".") return () => send({ do: "step" });
  if (key === "a") return () => update({ catalogOpen: true });
  if (key === "escape") return () => update({ selected: undefined });
  return selected && (key === "delete" || key === "backspace") ? () => remove(selected) : undefined;
}

export function useShortcuts(selected: Node | undefined, paused: boolean): void {
  useLayoutEffect(() => {
    const press = (event: KeyboardEvent) => {
      const action = actionFor(event, selected, paused);
      if (action) event.preventDefault();
      action?.();
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, [selected, paused]);
}
