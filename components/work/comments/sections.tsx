// biome-ignore-all lint/suspicious/noArrayIndexKey: sent comments are only ever added.
import { Prose } from "@/components/document/prose";
import { reveal } from "@/components/document/reveal";
import { Button } from "@/components/ui/button";
import { Section } from "@/components/ui/layout";
import { versionOf } from "@/components/work/change/entries";
import { BOX, Name } from "@/components/work/parts";
import { PlaceLink } from "@/components/work/place-link";
import { useScope } from "@/components/work/scope";
import type { FileSummary } from "@/server/features/work/wire";
import { placeText, wholeFile } from "@/server/protocol/work/place";
import { type LineDraft, useDraftActions, useLineDrafts } from "./drafts";
import { NoteView } from "./note";

/** What people have asked for so far, so that whoever signs can check it. */
export function SentComments() {
  const { evidence, files } = useScope();
  if (evidence.comments.length === 0) return null;
  return (
    <Section title="Comments on the code" count={evidence.comments.length}>
      <ul className={BOX}>
        {evidence.comments.map((comment, index) => {
          const earlier = comment.attempt !== evidence.attempt;
          return (
            <li key={index} className="flex flex-col gap-0.5 px-3 py-2">
              <div className="flex flex-wrap items-center gap-x-2 text-muted text-xs">
                <PlaceLink place={comment} to={earlier ? wholeFile(comment.path) : comment} />
                {reveal(comment.by.name)}, on attempt {comment.attempt}.
                {!files.has(comment.path) && " This attempt does not change that file."}
              </div>
              <Prose text={comment.text} />
            </li>
          );
        })}
      </ul>
    </Section>
  );
}

/** In another version of the file its lines may be anywhere, so it goes to the whole file and quotes them. */
function moved(draft: LineDraft, file: FileSummary, attempt: number): LineDraft {
  const version = versionOf(file);
  if (draft.version === version || draft.line === null) return { ...draft, attempt, version };
  const text = `${draft.quote.replace(/^/gm, "    ")}\n\n${draft.text}`;
  return {
    ...draft,
    ...wholeFile(file.path),
    attempt,
    version,
    quote: "",
    text: `About these lines:\n\n${text}`,
  };
}

/** Drafts stay with the attempt that they were written on, until the person moves them. */
export function OtherDrafts() {
  const { runId, traceId, evidence, files, mayComment, goTo } = useScope();
  const actions = useDraftActions(runId, traceId);
  const drafts = useLineDrafts(runId, traceId).filter(({ attempt }) => attempt !== evidence.attempt);
  if (drafts.length === 0) return null;
  const offer = (draft: LineDraft) => {
    const file = files.get(draft.path);
    if (!file) return <p className="text-muted text-xs">This attempt does not change that file.</p>;
    const next = moved(draft, file, evidence.attempt);
    const move = () => {
      actions.put(next);
      goTo(next);
    };
    return (
      <div className="flex flex-wrap items-center gap-2 text-muted text-xs">
        <Button size="sm" className="text-ink" onClick={move}>
          Move to attempt {evidence.attempt}
        </Button>
        {next.line !== draft.line && "The file has changed, so it becomes a comment on the whole file."}
      </div>
    );
  };
  return (
    <Section title="Your drafts on other attempts" count={drafts.length}>
      <p className="text-muted">They are kept, and are not sent with a decision on this attempt.</p>
      {drafts.map((draft) => (
        <div key={draft.id} className="flex max-w-3xl flex-col gap-1.5">
          <NoteView note={draft} heading={<Name text={placeText(draft)} />} />
          {mayComment && !draft.open && offer(draft)}
        </div>
      ))}
    </Section>
  );
}
