import { MessageSquare, Pencil, Trash2 } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Prose } from "@/components/document/prose";
import { IconButton } from "@/components/ui/button";
import { Textarea } from "@/components/ui/input";
import { LIMITS } from "@/server/protocol/limits";

export const DRAFT = "Draft, sent with your decision";

type CardProps = {
  text: string;
  /** Who wrote it, and on what. */
  heading: ReactNode;
  /** For a comment that is not beside what it is about. */
  quote?: ReactNode;
  actions?: ReactNode;
};

/** A person's comment, on a plan or on code. */
export function CommentCard({ text, heading, quote, actions }: CardProps) {
  return (
    <section
      aria-label="Comment"
      data-note
      tabIndex={-1}
      className="flex scroll-my-24 flex-col gap-1.5 rounded-lg border bg-raised p-3"
    >
      <div className="flex items-start gap-2 text-muted text-xs">
        <MessageSquare aria-hidden className="mt-px size-3.5 shrink-0 text-accent" />
        <div className="flex min-w-0 flex-wrap items-center gap-x-2 gap-y-1">{heading}</div>
        <span className="-my-1 -mr-1 ml-auto flex max-md:-my-3">{actions}</span>
      </div>
      {quote}
      <Prose text={text} />
    </section>
  );
}

export function DraftActions({ onEdit, onDelete }: { onEdit: () => void; onDelete: () => void }) {
  return (
    <>
      <IconButton size="sm" icon={Pencil} label="Edit the comment" onClick={onEdit} />
      <IconButton size="sm" icon={Trash2} label="Delete the comment" onClick={onDelete} />
    </>
  );
}

export function CommentField(props: ComponentProps<"textarea">) {
  return <Textarea aria-label="Comment" rows={4} maxLength={LIMITS.noteCharacters} {...props} />;
}
