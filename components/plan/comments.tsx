import { History, MessageSquare, Pencil, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Prose } from "@/components/document/prose";
import { lettersOf, locate } from "@/components/document/quotes";
import { Badge } from "@/components/ui/badge";
import { IconButton } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/form-dialog";
import { Textarea } from "@/components/ui/input";
import { LIMITS } from "@/server/protocol/limits";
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

export function CommentCard({ comment, by, pinned, outdated, actions }: CardProps) {
  return (
    <section
      aria-label="Comment"
      data-note
      tabIndex={-1}
      className="flex scroll-my-24 flex-col gap-1.5 rounded-lg border bg-raised p-3"
    >
      <div className="flex items-center gap-2 text-muted text-xs">
        <MessageSquare aria-hidden className="size-3.5 shrink-0 text-accent" />
        {by}
        {outdated && <Outdated />}
        <span className="-my-1 -mr-1 ml-auto flex max-md:-my-3">{actions}</span>
      </div>
      {!pinned && comment.quote && <Quote text={comment.quote} />}
      <Prose text={comment.text} />
    </section>
  );
}

export function DraftCommentCard(props: { comment: DraftComment; pinned?: boolean; outdated?: boolean }) {
  const [comments, setComments] = useDraft("comments");
  const [editing, setEditing] = useState(false);
  const remove = () => setComments(comments?.filter(({ id }) => id !== props.comment.id) ?? null);
  const actions = (
    <>
      <IconButton size="sm" icon={Pencil} label="Edit the comment" onClick={() => setEditing(true)} />
      <IconButton size="sm" icon={Trash2} label="Delete the comment" onClick={remove} />
    </>
  );
  return (
    <>
      <CommentCard {...props} by="Draft, sent with your decision" actions={actions} />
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
    const saved = { ...comment, text: text.trim() };
    const all = comments ?? [];
    setComments(known ? all.map((other) => (other.id === saved.id ? saved : other)) : [...all, saved]);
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
      <Textarea
        aria-label="Comment"
        rows={4}
        maxLength={LIMITS.noteCharacters}
        value={text}
        onChange={(event) => setUnfinished({ ...comment, text: event.target.value })}
      />
    </FormDialog>
  );
}
