// Finds a block type, and adds a block of it.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { addBlock } from "../edits";
import type { Body } from "../patch";
import type { BlockType } from "../protocol";
import { update } from "../store";

/** Those that hold every word, with the best match of the name first. */
function search(types: BlockType[], query: string): BlockType[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const rank = ({ id }: BlockType) =>
    words.reduce(
      (sum, word) => sum + (`.${id}`.endsWith(`.${word}`) ? 0 : id.includes(word) ? 1 : 2),
      0,
    );
  const matches = ({ id, title, category, help }: BlockType) =>
    words.every((word) => `${id} ${title} ${category} ${help}`.toLowerCase().includes(word));
  return types.filter(matches).sort((a, b) => rank(a) - rank(b));
}

export function Catalog({ types, body }: { types: BlockType[]; body: Body }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [query, setQuery] = useState("");
  const [cursor, setCursor] = useState(0);
  const found = search(types, query);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  useLayoutEffect(() => {
    dialog.current?.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  }, [cursor, query]);

  const navigate = (event: KeyboardEvent) => {
    const move = Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp");
    const chosen = event.key === "Enter" ? found[cursor] : undefined;
    if (move !== 0 || chosen) event.preventDefault();
    if (move !== 0) setCursor(Math.max(0, Math.min(found.length - 1, cursor + move)));
    if (chosen) addBlock(body, chosen);
  };
  const close = () => update({ catalogOpen: false });
  return (
    <dialog
      class="catalog"
      ref={dialog}
      onClose={close}
      onClick={(event) => event.target === dialog.current && close()}
    >
      <input
        type="text"
        aria-label="Search blocks"
        placeholder={`Add a block to ${body.scope.join("/") || "the patch"}…`}
        spellcheck={false}
        value={query}
        onInput={(event) => {
          setQuery(event.currentTarget.value);
          setCursor(0);
        }}
        onKeyDown={navigate}
      />
      <div class="scroll" role="listbox" aria-label="Block types">
        {found.map((type, index) => (
          <div
            key={type.id}
            role="option"
            aria-selected={index === cursor}
            onClick={() => addBlock(body, type)}
          >
            <span class="mono">{type.id}</span>
            <span class="muted">{type.help}</span>
          </div>
        ))}
        {found.length === 0 && <p class="muted">No block type matches.</p>}
      </div>
    </dialog>
  );
}
