import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { searchKeymap } from "@codemirror/search";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { useEffect, useEffectEvent, useRef } from "react";

const THEME = EditorView.theme({
  "&": { height: "100%", backgroundColor: "var(--canvas)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--font-geist-mono)", lineHeight: "1.6" },
  ".cm-content": { caretColor: "var(--ink)" },
  ".cm-gutters, .cm-panels": {
    backgroundColor: "var(--panel)",
    color: "var(--muted)",
    borderColor: "var(--line)",
  },
  ".cm-button, .cm-textfield": { background: "var(--canvas)", color: "var(--ink)" },
});

type Props = {
  initial: string;
  /** Called on each change, with a way to read the text: a large one is too slow to copy on every key. */
  onChange: (read: () => string) => void;
};

/** Draws only the lines in view, so typing in a 2 MB plan is as quick as in a short one. */
export default function Editor({ initial, onChange }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const changed = useEffectEvent(onChange);
  useEffect(() => {
    if (!parent.current) return;
    const view = new EditorView({
      parent: parent.current,
      doc: initial,
      extensions: [
        THEME,
        lineNumbers(),
        history(),
        // The form around the editor takes Ctrl+Enter.
        keymap.of([
          ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
          ...historyKeymap,
          ...searchKeymap,
        ]),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": "Plan text", tabindex: "0" }),
        EditorView.updateListener.of(
          ({ docChanged, state }) => docChanged && changed(() => state.doc.toString()),
        ),
      ],
    });
    view.focus();
    return () => view.destroy();
  }, [initial]);
  return (
    <div
      ref={parent}
      className="min-h-0 flex-1 overflow-hidden rounded-md border border-line-strong text-base outline-accent focus-within:outline-2 md:text-xs"
    />
  );
}
