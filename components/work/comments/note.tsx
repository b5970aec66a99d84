import { History } from "lucide-react";
import type { ReactNode } from "react";
import { CommentCard, DRAFT, DraftActions } from "@/components/comments/card";
import { reveal } from "@/components/document/reveal";
import { Quote } from "@/components/plan/quote";
import { Badge } from "@/components/ui/badge";
import { useScope } from "@/components/work/scope";
import type { SentComment } from "@/server/features/work/wire";
import { askForFocus, Composer, linesText } from "./composer";
import { type LineDraft, useDraftActions } from "./drafts";

/** A comment on code, sent or not. */
export type Note = SentComment | LineDraft;

type Props = {
  note: Note;
  /** It stands under its lines, so it need not quote them. */
  pinned?: boolean;
  heading?: ReactNode;
  onExtend?: () => void;
};

export function NoteView({ note, pinned, heading, onExtend }: Props) {
  const { runId, traceId, evidence, mayComment } = useScope();
  const actions = useDraftActions(runId, traceId);
  const isDraft = "id" in note;
  if (isDraft && note.open) return <Composer draft={note} onExtend={onExtend} />;
  const here = note.attempt === evidence.attempt;
  const edit = (draft: LineDraft) => {
    askForFocus();
    actions.open(draft);
  };
  return (
    <CommentCard
      text={note.text}
      quote={!pinned && note.quote && <Quote code text={note.quote} />}
      actions={
        isDraft && <DraftActions onEdit={() => edit(note)} onDelete={() => actions.remove([note.id])} />
      }
      heading={
        <>
          <strong className="text-ink">
            {isDraft ? (here && mayComment ? DRAFT : "Draft, not sent") : reveal(note.by.name)}
          </strong>
          {heading ?? <span>On {linesText(note)}</span>}
          {!here && <Badge icon={History}>Written on attempt {note.attempt}</Badge>}
        </>
      }
    />
  );
}

/** The strip that holds comments between lines of code. */
export function NoteStrip({ children }: { children: ReactNode }) {
  return (
    <div className="border-y bg-panel p-2 font-sans text-sm first:border-t-0 last:border-b-0">
      <div className="flex max-w-3xl flex-col gap-2">{children}</div>
    </div>
  );
}
