// biome-ignore-all lint/suspicious/noArrayIndexKey: comments keep their order, and hold no state of their own.
import { memo, useDeferredValue, useEffect, useRef } from "react";
import { spotAround, spotName } from "@/components/diff/annotations";
import { Lines, ROW_HEIGHT } from "@/components/diff/lines";
import { revealName } from "@/components/document/reveal";
import { useCommands } from "@/components/shell/commands";
import { ErrorState } from "@/components/ui/states";
import { type Note, NoteStrip, NoteView } from "@/components/work/comments/note";
import { type Jump, useScope } from "@/components/work/scope";
import type { FileSummary } from "@/server/features/work/wire";
import type { Place } from "@/server/protocol/work/place";
import type { Entry } from "./entries";
import { FileHeading } from "./file-heading";
import type { SeenState } from "./seen";
import { placeBetween, useAnnotations } from "./use-annotations";
import { hasDiff, type LoadedDiff, useDiff } from "./use-diff";

const HEADING_HEIGHT = 50;

const diffHeight = (entry: Entry) => (hasDiff(entry) ? entry.file.lines * ROW_HEIGHT : 0);
export const heightOf = (entry: Entry, open: boolean) => HEADING_HEIGHT + (open ? diffHeight(entry) : 0);

/** What the lines alone would not tell of a comparison with an earlier attempt. */
function sinceText(
  { since, source, earlier, file }: Entry,
  diff: LoadedDiff | undefined,
): string | undefined {
  if (since === "same") return "It has not changed since that attempt.";
  if (since === "rebased") return "Its base has moved since that attempt, so this is its whole diff.";
  if (since === "undone" && !source && !earlier) return "That attempt changed it, and this one does not.";
  if (since !== "changed" && since !== "undone") return;
  if (file.unread) return "It has changed since that attempt.";
  if (diff && !diff.compared) return "The two attempts cannot be compared here, so this is its whole diff.";
  if (diff?.added === 0 && diff.removed === 0)
    return "Only its name or mode has changed, or text that is masked as a secret.";
}

/** Scrolls once what it scrolls to is there. */
function useArrival(jump: Jump | undefined, ready: boolean) {
  const article = useRef<HTMLElement>(null);
  useEffect(() => {
    const element = article.current;
    if (!jump || !element || (jump.place.line && !ready)) return;
    const { side, line } = jump.place;
    const row = element.querySelector(`[data-spot="${spotName({ side, line: line ?? 0 })}"]`);
    (row ?? element).scrollIntoView({ block: row ? "center" : "start" });
    if (!jump.keepsFocus) (row?.querySelector("button") ?? element).focus({ preventScroll: true });
    jump.done();
  }, [jump, ready]);
  return article;
}

type Props = {
  entry: Entry;
  notes: Note[];
  layout: "split" | "unified";
  sparing: boolean;
  open: boolean;
  seen: SeenState;
  current: boolean;
  target?: Place;
  jump?: Jump;
  onOpen: (path: string, open: boolean) => void;
  onSeen: (file: FileSummary, seen: boolean) => void;
};

export const FileView = memo(function FileView(props: Props) {
  const { entry, notes, layout, sparing, open, seen, current, target, jump, onOpen, onSeen } = props;
  const { file, since } = entry;
  const mayComment = useScope().mayComment && since !== "undone";
  const query = useDiff(entry, open);
  // Deferred, so that it is drawn in slices between the frames of a scroll.
  const loaded = useDeferredValue(query.data);
  const diff = loaded === query.data ? loaded : undefined;
  const waiting = hasDiff(entry) && !diff && !query.error;
  const { annotations, comment, loose } = useAnnotations(file, diff, notes, target);
  const article = useArrival(jump, open && !waiting && !!target);
  const remark = sinceText(entry, diff);

  const write = (place?: Place) => {
    onOpen(file.path, true);
    comment(place);
  };
  /** A file that shuts under its own heading would leave the reader far down in the next. */
  const keepInView = () => {
    const { top = 0 } = article.current?.getBoundingClientRect() ?? {};
    const heading = article.current?.firstElementChild?.getBoundingClientRect();
    if (heading && heading.top > top + 2) article.current?.scrollIntoView();
  };
  return (
    <div className="pb-3">
      <article
        ref={article}
        aria-label={revealName(file.path)}
        data-file={file.path}
        tabIndex={-1}
        className="scroll-mt-(--stuck) overflow-clip border-y -outline-offset-1 max-md:-mx-4 md:rounded-lg md:border-x"
      >
        <FileHeading
          {...{ entry, open, seen, current }}
          counts={entry.earlier ? diff : entry.source && !file.unread ? file : undefined}
          comments={notes.length}
          onComment={mayComment ? () => write() : undefined}
          onToggle={() => {
            keepInView();
            onOpen(file.path, !open);
          }}
          onSeen={() => {
            keepInView();
            onSeen(file, seen !== "seen");
          }}
        />
        {open && remark && (
          <p className="border-t px-3 py-2 text-muted text-xs not-last:border-b">{remark}</p>
        )}
        {open && !waiting && loose.length > 0 && (
          <NoteStrip>
            {loose.map((note, index) => (
              <NoteView key={index} note={note} />
            ))}
          </NoteStrip>
        )}
        {open && diff && (
          <Lines
            {...{ sparing, annotations }}
            // A new or deleted file has only one side.
            layout={entry.earlier || (file.before && file.after) ? layout : "unified"}
            sections={diff.sections}
            className="rounded-none border-0"
          />
        )}
        {open && query.error && <ErrorState error={query.error} retry={query.refetch} />}
        {open && waiting && <div role="status" aria-label="Loading" style={{ height: diffHeight(entry) }} />}
      </article>
      {mayComment && current && <CommentKey path={file.path} write={write} />}
    </div>
  );
});

/** `c` comments on the selected lines, or on the line that has the focus, or else on the file. */
function CommentKey({ path, write }: { path: string; write: (place?: Place) => void }) {
  const run = () => {
    const selection = getSelection();
    const ends =
      selection && !selection.isCollapsed
        ? [selection.anchorNode, selection.focusNode]
        : [document.activeElement];
    const [first, ...rest] = ends.flatMap((node) => (fileAround(node) === path && spotAround(node)) || []);
    const others = rest.flatMap(({ side, line }) => (side === first?.side ? line : []));
    write(first && placeBetween(path, first, ...others));
  };
  useCommands("Changed files", [{ label: "Comment on the selected lines, or the file", keys: "c", run }]);
  return null;
}

export function fileAround(node: EventTarget | null): string | undefined {
  const element = node instanceof Text ? node.parentElement : node;
  return element instanceof Element ? element.closest<HTMLElement>("[data-file]")?.dataset.file : undefined;
}
