import { type ReactNode, useMemo } from "react";
import { locate } from "@/components/document/quotes";
import type { Pin } from "@/components/document/render";
import { Badge } from "@/components/ui/badge";
import { DraftCommentCard, isGone, Outdated, PlanComment } from "./comments";
import { useWorkbench } from "./context";
import { useDraft } from "./draft";
import { FindingCard } from "./finding-card";

type Note = Pick<Pin, "id" | "kind"> & {
  quote: string | null;
  near?: number;
  card: (pinned: boolean) => ReactNode;
};

/** The findings and comments on a revision: pinned where their quote is found, and loose where it is not. */
export function useNotes(revision: number, letters: string) {
  const { run, reading } = useWorkbench();
  const { findings, decisions } = run;
  const [drafts] = useDraft("comments");
  const current = revision === reading.seen.revision;

  return useMemo(() => {
    const ofFindings = findings
      .filter(
        (finding) =>
          finding.revision === revision ||
          (current && finding.revision < revision && finding.status === "open"),
      )
      .map((finding): Note => {
        return {
          id: finding.id,
          kind: "finding",
          quote: finding.quote,
          card: (pinned) => (
            <FindingCard
              finding={finding}
              place={pinned ? "pinned" : "unpinned"}
              badge={
                !pinned &&
                isGone(letters, finding.quote) &&
                (finding.revision < revision ? <Outdated /> : <Badge>Quote not found</Badge>)
              }
            />
          ),
        };
      });
    // The comments of a request for changes are in the ledger, as findings.
    const sent = decisions.flatMap((decision, index) =>
      decision.decision === "request_changes" || decision.revision > revision
        ? []
        : decision.comments.map(
            (comment, position): Note => ({
              id: `${index}.${position}`,
              kind: "comment",
              quote: comment.quote,
              card: (pinned) => (
                <PlanComment
                  comment={comment}
                  by={decision.by.name}
                  pinned={pinned}
                  outdated={!pinned && isGone(letters, comment.quote)}
                />
              ),
            }),
          ),
    );
    const drafted = (drafts ?? []).map(
      (comment): Note => ({
        ...comment,
        kind: "comment",
        card: (pinned) => (
          <DraftCommentCard
            comment={comment}
            pinned={pinned}
            outdated={!pinned && isGone(letters, comment.quote)}
          />
        ),
      }),
    );

    const pins: Pin[] = [];
    const loose: { id: string; note: ReactNode }[] = [];
    for (const { id, kind, quote, near, card } of [...ofFindings, ...sent, ...drafted]) {
      const span = quote ? locate(letters, quote, near) : null;
      if (span) pins.push({ ...span, id, kind, note: card(true) });
      else loose.push({ id, note: card(false) });
    }
    return { pins, loose };
  }, [findings, decisions, drafts, revision, current, letters]);
}

/** Moves the focus to the next or the previous finding or comment on the page. */
export function stepThroughNotes(step: 1 | -1) {
  const notes = [...document.querySelectorAll<HTMLElement>("[data-note]")];
  const at = notes.findIndex((note) => note.contains(document.activeElement));
  showNote(notes.at(at < 0 ? Math.min(step, 0) : (at + step) % notes.length));
}

export function showNote(note: HTMLElement | null | undefined) {
  note?.focus({ preventScroll: true });
  note?.scrollIntoView({ block: "center" });
}
