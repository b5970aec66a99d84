// biome-ignore-all lint/suspicious/noArrayIndexKey: comments keep their order, and hold no state of their own.
import { useMemo } from "react";
import { draftId } from "@/components/comments/drafts";
import { type Annotations, type Spot, spotName } from "@/components/diff/annotations";
import { askForFocus } from "@/components/work/comments/composer";
import { useDraftActions } from "@/components/work/comments/drafts";
import { type Note, NoteStrip, NoteView } from "@/components/work/comments/note";
import { useScope } from "@/components/work/scope";
import type { FileSummary } from "@/server/features/work/wire";
import { groupBy } from "@/server/protocol/group-by";
import { diffLines } from "@/server/protocol/work/diff-lines";
import { type Place, quoteOf, wholeFile } from "@/server/protocol/work/place";
import { versionOf } from "./entries";
import type { LoadedDiff } from "./use-diff";

const covers = ({ side, line, last_line }: Place, spot: Spot) =>
  side === spot.side && line !== null && spot.line >= line && spot.line <= (last_line ?? line);

const endOf = ({ side, line, last_line }: Place): Spot => ({ side, line: last_line ?? line ?? 0 });

export function placeBetween(path: string, { side, line }: Spot, ...others: number[]): Place {
  const [first, last] = [Math.min(line, ...others), Math.max(line, ...others)];
  return { path, side, line: first, last_line: last > first ? last : null };
}

/** A file's comments: under their lines where those are on screen, and else `loose`, above the diff. */
export function useAnnotations(
  file: FileSummary,
  diff: LoadedDiff | undefined,
  notes: Note[],
  target?: Place,
) {
  const { runId, traceId, evidence, mayComment } = useScope();
  const actions = useDraftActions(runId, traceId);
  const { attempt } = evidence;

  return useMemo(() => {
    const held = { before: new Set(diff?.lines.before), after: new Set(diff?.lines.after) };
    const holds = ({ side, line }: Spot) => held[side].has(line);
    const pinned = notes.filter((note) => note.attempt === attempt && holds(endOf(note)));
    const below = groupBy(pinned, (note) => spotName(endOf(note)));
    const marked = [
      ...pinned.filter((note) => note.last_line || ("open" in note && note.open)),
      target ?? [],
    ].flat();

    const quoted = (place: Place) => ({ ...place, quote: quoteOf(diffLines(diff?.diff ?? ""), place) ?? "" });
    function comment(place = wholeFile(file.path)) {
      askForFocus();
      actions.open({ ...quoted(place), id: draftId(), attempt, version: versionOf(file), text: "" });
    }
    function onPick(spot: Spot, extend: boolean) {
      const open = actions.opened();
      const beside = open?.attempt === attempt && open.path === file.path && open.side === spot.side;
      if (!extend || !beside || open.line === null) return comment(placeBetween(file.path, spot));
      askForFocus();
      actions.put({ ...open, ...quoted(placeBetween(file.path, spot, open.line, endOf(open).line)) });
    }
    function extender({ side, line }: Place) {
      const above = { side, line: (line ?? 0) - 1 };
      return holds(above) ? () => onPick(above, true) : undefined;
    }

    const side = held.after.size > 0 ? "after" : "before";
    const annotations: Annotations = {
      holds,
      isMarked: (spot) => marked.some((place) => covers(place, spot)),
      wanted: target?.line ? { side: target.side, line: target.line } : undefined,
      tabStop: spotName({ side, line: diff?.lines[side][0] ?? 0 }),
      onPick: mayComment ? onPick : undefined,
      below(spot) {
        const here = below.get(spotName(spot));
        if (!here) return null;
        return (
          <NoteStrip>
            {here.map((note, index) => (
              <NoteView key={index} note={note} pinned onExtend={extender(note)} />
            ))}
          </NoteStrip>
        );
      },
    };
    return { annotations, comment, loose: notes.filter((note) => !pinned.includes(note)) };
  }, [file, diff, notes, target, attempt, mayComment, actions]);
}
