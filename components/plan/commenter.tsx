import { MessageSquarePlus } from "lucide-react";
import { useEffect, useState } from "react";
import { draftId } from "@/components/comments/drafts";
import { useCommands } from "@/components/shell/commands";
import { Button } from "@/components/ui/button";
import { LIMITS } from "@/server/protocol/limits";
import { CommentDialog } from "./comments";
import { type DraftComment, useDraft } from "./draft";

type Selected = { quote: string; near: number; left: number; top: number };

const BUTTON_WIDTH = 140;

/** The selection, if it lies within text marked `data-quotable`. */
function readSelection(): Selected | null {
  const selection = getSelection();
  if (!selection || selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  const elementOf = (node: Node) => (node instanceof Element ? node : node.parentElement);
  const start = elementOf(range.startContainer);
  if (!start?.closest("[data-quotable]")) return null;
  // List bullets are drawn by the page; the plan does not hold them.
  const quote = selection
    .toString()
    .replace(/^•\s*/gm, "")
    .slice(0, LIMITS.noteCharacters)
    .toWellFormed()
    .trim();
  if (quote === "") return null;
  const box = [...range.getClientRects()].findLast(({ width }) => width > 0) ?? range.getBoundingClientRect();
  return {
    quote,
    near: Number(start.closest<HTMLElement>("[data-offset]")?.dataset.offset ?? 0),
    left: Math.max(8, Math.min(box.right - BUTTON_WIDTH / 2, innerWidth - BUTTON_WIDTH)),
    top: box.bottom + 8,
  };
}

/** Offers a comment on whatever text is selected. With nothing selected, `c` comments on the whole plan. */
export function Commenter() {
  const [unfinished] = useDraft("unfinished");
  const [selected, setSelected] = useState<Selected | null>(null);
  const [writing, setWriting] = useState<DraftComment | null>(null);
  useEffect(() => {
    const stop = new AbortController();
    const update = () => setSelected(readSelection());
    document.addEventListener("selectionchange", update, { signal: stop.signal });
    document.addEventListener("scroll", update, { signal: stop.signal, capture: true, passive: true });
    return () => stop.abort();
  }, []);

  const begin = (on: Selected | null) => {
    const fresh = { id: draftId(), text: "", quote: on?.quote ?? null, near: on?.near ?? 0 };
    setWriting(!on && unfinished?.text ? unfinished : fresh);
    getSelection()?.removeAllRanges();
  };
  useCommands("Plan", [{ label: "Comment", keys: "c", run: () => begin(readSelection()) }]);

  if (writing) return <CommentDialog comment={writing} onClose={() => setWriting(null)} />;
  if (!selected) return null;
  return (
    <Button
      icon={MessageSquarePlus}
      keys="c"
      style={{ left: selected.left, top: selected.top }}
      className="fixed z-30 shadow-float"
      onMouseDown={(event) => event.preventDefault()}
      onClick={() => begin(selected)}
    >
      Comment
    </Button>
  );
}
