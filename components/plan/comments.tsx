import { History } from "lucide-react";
import { type ReactNode, useState } from "react";
import { CommentCard, CommentField, DRAFT, DraftActions } from "@/components/comments/card";
import { withDraft } from "@/components/comments/drafts";
import { lettersOf, locate } from "@/components/document/quotes";
import { Badge } from "@/components/ui/badge";
import { FormDialog } from "@/components/ui/form-dialog";
import type { Comment } from "@/server/protocol/run/records";
import { type DraftComment, useDraft } from "./draft";
import { Quote } from "./quote";

export function isGone(letters: string, quote: string | null): boolean {
  return quote !== null && lettersOf(quote) !== "" && locate(letters, quote) === null;
}

export function Outdated() {
  return (
    <Badge icon={History} title="The text that it quotes is not in this revision.">
      Outdated
    </Badge>
  );
}

type CardProps = { comment: Comment; by: string; pinned?: boolean; outdated?: boolean; actions?: ReactNode };

export function PlanComment({ comment, by, pinned, outdated, actions }: CardProps) {
  return (
    <CommentCard
      text={comment.text}
      heading={
        <>
          {by}
          {outdated && <Outdated />}
        </>
      }
      quote={!pinned && comment.quote && <Quote text={comment.quote} />}
      actions={actions}
    />
  );
}

export function DraftCommentCard(props: { comment: DraftComment; pinned?: boolean; outdated?: boolean }) {
  const [comments, setComments] = useDraft("comments");
  const [editing, setEditing] = useState(false);
  const remove = () => setComments(comments?.filter(({ id }) => id !== props.comment.id) ?? null);
  const actions = <DraftActions onEdit={() => setEditing(true)} onDelete={remove} />;
  return (
    <>
      <PlanComment {...props} by={DRAFT} actions={actions} />
      {editing && <CommentDialog comment={props.comment} onClose={() => setEditing(false)} />}
    </>
  );
}

/** Writes a new comment or rewrites a drafted one. Half a comment is kept too, for the same quote. */
export function CommentDialog({ comment, onClose }: { comment: DraftComment; onClose: () => void }) {
  const [comments, setComments] = useDraft("comments");
  const [unfinished, setUnfinished] = useDraft("unfinished");
  const known = comments?.some(({ id }) => id === comment.id);
  const resumes = unfinished && (known ? unfinished.id === comment.id : unfinished.quote === comment.quote);
  const text = resumes ? unfinished.text : comment.text;
  const save = () => {
    setComments(withDraft(comments ?? [], { ...comment, text: text.trim() }));
    setUnfinished(null);
    onClose();
  };
  return (
    <FormDialog
      title="Comment"
      description="It reaches the agent with your decision, whichever you make."
      action={known ? "Save comment" : "Add comment"}
      disabled={text.trim() === ""}
      onSubmit={save}
      onClose={onClose}
    >
      {comment.quote && <Quote text={comment.quote} />}
      <CommentField
        value={text}
        onChange={(event) => setUnfinished({ ...comment, text: event.target.value })}
      />
    </FormDialog>
  );
}
