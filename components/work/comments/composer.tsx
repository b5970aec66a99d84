import { ArrowUpToLine } from "lucide-react";
import { useLayoutEffect, useRef } from "react";
import { CommentField } from "@/components/comments/card";
import { Button } from "@/components/ui/button";
import { store, useStored } from "@/components/ui/draft-store";
import { Form } from "@/components/ui/form";
import { useScope } from "@/components/work/scope";
import type { Place } from "@/server/protocol/work/place";
import { type LineDraft, useDraftActions } from "./drafts";

/** A field also comes back as its lines scroll into view, and must take the focus only when it was asked for. */
let asked: { opener: Element | null; focused: boolean } | undefined;

export function askForFocus() {
  const active = document.activeElement;
  asked = { opener: active?.closest("form") ? (asked?.opener ?? null) : active, focused: false };
}

export function linesText({ side, line, last_line }: Place): string {
  if (line === null) return "the whole file";
  const lines = last_line ? `lines ${line} to ${last_line}` : `line ${line}`;
  return side === "before" ? `${lines}, before the change` : lines;
}

type Props = { draft: LineDraft; onExtend?: () => void };

/** Writes a comment in the place where it will stand. */
export function Composer({ draft, onExtend }: Props) {
  const { runId, traceId } = useScope();
  const actions = useDraftActions(runId, traceId);
  const text = useStored<string>(actions.typedKey) ?? draft.text;
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (!asked || asked.focused) return;
    asked.focused = true;
    field.current?.focus({ preventScroll: true });
    field.current?.form?.scrollIntoView({ block: "nearest" });
    field.current?.setSelectionRange(text.length, text.length);
  });
  const close = (how: () => void) => {
    const opener = asked?.opener;
    const back =
      opener?.isConnected && opener !== document.body ? opener : field.current?.closest("[tabindex]");
    how();
    if (back instanceof HTMLElement) back.focus({ preventScroll: true });
  };
  return (
    <Form
      className="scroll-mt-32 scroll-mb-20 gap-2 rounded-lg border border-accent bg-raised p-3"
      onSubmit={() => close(actions.save)}
    >
      <div className="flex flex-wrap items-center justify-between gap-x-2 text-muted text-xs">
        <span>On {linesText(draft)}</span>
        {onExtend && (
          <Button size="sm" variant="ghost" icon={ArrowUpToLine} className="-my-1 -mr-1" onClick={onExtend}>
            Include the line above
          </Button>
        )}
      </div>
      <CommentField
        ref={field}
        rows={3}
        placeholder="What should the agent change?"
        value={text}
        onChange={(event) => store(actions.typedKey, event.target.value)}
        // Escape keeps what was typed. Only Cancel drops it.
        onKeyDown={({ key, nativeEvent }) =>
          key === "Escape" && !nativeEvent.isComposing && close(actions.save)
        }
      />
      <div className="flex items-center justify-end gap-2 max-md:*:flex-1">
        <span className="mr-auto text-muted text-xs max-md:hidden">
          It goes to the agent with your decision.
        </span>
        <Button onClick={() => close(actions.cancel)}>Cancel</Button>
        <Button type="submit" variant="primary" keys="$mod+Enter" disabled={text.trim() === ""}>
          {draft.text ? "Save comment" : "Add comment"}
        </Button>
      </div>
    </Form>
  );
}
