import type { FileSummary } from "@/server/features/work/wire";

/** Where a file's diff is read from: its attempt, the stretch of files that is read with it, and its place there. */
export type Source = { attempt: number; start: number; end: number; index: number };

/**
 * How a file stands to an earlier attempt. `rebased`: its base is another, so the two diffs cannot be compared.
 * `undone`: only the earlier attempt changed it.
 */
export type Since = "same" | "changed" | "first" | "rebased" | "undone";

export type Entry = { file: FileSummary; source?: Source; earlier?: Source; since?: Since };

type Attempt = { attempt: number; observed: { base: string; files: FileSummary[] } };

const READ_TOGETHER = { files: 25, characters: 100_000 };
/** Below this, the rest of a path counts as the file's name. */
const DEEPEST = 16;

export const versionOf = ({ before, after }: FileSummary) =>
  [before?.mode, before?.id, after?.mode, after?.id].join();

export function segmentsOf(path: string): string[] {
  const segments = path.split("/");
  return [...segments.slice(0, DEEPEST), segments.slice(DEEPEST).join("/")].filter(Boolean);
}

function withSources({ attempt, observed: { files } }: Attempt): (Entry & { source: Source })[] {
  let [stretch, characters] = [{ start: 0, end: 0 }, 0];
  const stretches = files.map((file, index) => {
    characters += file.characters;
    if (index - stretch.start >= READ_TOGETHER.files || characters > READ_TOGETHER.characters)
      [stretch, characters] = [{ start: index, end: index }, file.characters];
    stretch.end = index + 1;
    return { file, index, stretch };
  });
  return stretches.map(({ file, index, stretch }) => ({ file, source: { attempt, ...stretch, index } }));
}

function compared(now: Attempt, then: Attempt): Entry[] {
  const current = withSources(now);
  const paths = new Set(current.map(({ file }) => file.path));
  const unmatched = new Map(withSources(then).map((entry) => [entry.file.path, entry]));
  const entries = current.map((entry): Entry => {
    const { path, renamed_from, before, unread } = entry.file;
    const old =
      unmatched.get(path) ?? (renamed_from && !paths.has(renamed_from) && unmatched.get(renamed_from));
    if (!old) return { ...entry, since: "first" };
    unmatched.delete(old.file.path);
    if (old.file.path === path && versionOf(old.file) === versionOf(entry.file))
      return { file: entry.file, since: "same" };
    if (old.file.before?.id !== before?.id) return { ...entry, since: "rebased" };
    return { ...entry, since: "changed", earlier: unread || old.file.unread ? undefined : old.source };
  });
  // On another base, somebody else may have made that change, so it is not shown as taken back.
  const sameBase = now.observed.base === then.observed.base;
  const undone = [...unmatched.values()].map(
    ({ file, source }): Entry => ({
      file,
      since: "undone",
      earlier: sameBase && !file.unread ? source : undefined,
    }),
  );
  return [...entries, ...undone];
}

/** The files in the order of their tree, folders first. With `then`, each says how it stands to that attempt. */
export function listEntries(now: Attempt, then?: Attempt): Entry[] {
  const keyOf = (path: string) =>
    segmentsOf(path)
      .map((segment, index, { length }) => (index === length - 1 ? "1" : "0") + segment)
      .join("\0");
  return (then ? compared(now, then) : withSources(now))
    .map((entry) => ({ entry, key: keyOf(entry.file.path) }))
    .sort((left, right) => (left.key < right.key ? -1 : Number(left.key > right.key)))
    .map(({ entry }) => entry);
}
