// Applies code as it is typed, and marks each problem at its place.
import { defaultKeymap, history, historyKeymap, toggleComment } from "@codemirror/commands";
import { StreamLanguage, bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { cpp } from "@codemirror/legacy-modes/mode/clike";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { Annotation, type EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { useLayoutEffect, useRef } from "preact/hooks";
import { onEachOpening } from "../connection";
import { newGesture } from "../edits";
import type { Problem } from "../protocol";

const pauseMilliseconds = 250;
const fromPatch = Annotation.define<boolean>();

const basics = [
  lineNumbers(),
  lintGutter(),
  history(),
  bracketMatching(),
  StreamLanguage.define(cpp),
  syntaxHighlighting(classHighlighter),
  EditorView.lineWrapping,
  EditorView.theme({}, { dark: true }),
  EditorView.contentAttributes.of({ "aria-label": "Code" }),
  keymap.of([...defaultKeymap, ...historyKeymap, { key: "Mod-/", run: toggleComment }]),
];

function markOf(
  state: EditorState,
  { severity, message, codeLine, codeColumn }: Problem,
): Diagnostic {
  const line = state.doc.line(Math.min(codeLine, state.doc.lines));
  const from = Math.min(line.from + Math.max(codeColumn - 1, 0), line.to);
  const to = codeColumn > 0 ? (state.wordAt(from)?.to ?? from) : line.to;
  return {
    from,
    to: Math.min(Math.max(to, from + 1), line.to),
    severity: severity === "note" ? "info" : severity,
    message,
  };
}

interface Props {
  code: string;
  problems: Problem[];
  onChange: (code: string, gesture: string) => void;
}

export function CodeEditor(props: Props) {
  const latest = useRef(props);
  latest.current = props;
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(undefined);
  // Versions on their way to the patch, whose return must not undo what was typed since.
  const unconfirmed = useRef<string[]>([]);

  useLayoutEffect(() => {
    let gesture = newGesture();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const apply = () => {
      if (timer === undefined) return;
      clearTimeout(timer);
      timer = undefined;
      const code = view.state.doc.toString();
      if (code === (unconfirmed.current.at(-1) ?? latest.current.code)) return;
      unconfirmed.current.push(code);
      latest.current.onChange(code, gesture);
    };
    const applyAfterPause = EditorView.updateListener.of(({ docChanged, transactions }) => {
      if (!docChanged || transactions.some((each) => each.annotation(fromPatch))) return;
      clearTimeout(timer);
      timer = setTimeout(apply, pauseMilliseconds);
    });
    const applyAtOnce = EditorView.domEventHandlers({
      blur: () => {
        apply();
        gesture = newGesture();
      },
      keydown: (event) => {
        if (event.key === "s" && (event.ctrlKey || event.metaKey)) apply();
      },
    });
    const view = new EditorView({
      doc: latest.current.code,
      extensions: [basics, applyAfterPause, applyAtOnce],
      parent: parent.current ?? undefined,
    });
    editor.current = view;
    // What was typed while the connection was down, or just before, has not arrived.
    const stopResending = onEachOpening(() => {
      if (unconfirmed.current.length === 0) return;
      const code = view.state.doc.toString();
      unconfirmed.current = code === latest.current.code ? [] : [code];
      latest.current.onChange(code, gesture);
    });
    return () => {
      stopResending();
      apply();
      view.destroy();
    };
  }, []);

  useLayoutEffect(() => {
    const view = editor.current;
    const echo = unconfirmed.current.indexOf(props.code);
    unconfirmed.current = echo < 0 ? [] : unconfirmed.current.slice(echo + 1);
    if (!view || echo >= 0 || view.state.doc.toString() === props.code) return;
    const changes = { from: 0, to: view.state.doc.length, insert: props.code };
    view.dispatch({ changes, annotations: fromPatch.of(true) });
  }, [props.code]);

  useLayoutEffect(() => {
    const view = editor.current;
    const placed = props.problems.filter((problem) => problem.codeLine > 0);
    view?.dispatch(
      setDiagnostics(
        view.state,
        placed.map((each) => markOf(view.state, each)),
      ),
    );
  }, [JSON.stringify(props.problems), props.code]);

  return <div class="code" ref={parent} />;
}
