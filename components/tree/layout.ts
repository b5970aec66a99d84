import { groupBy } from "@/server/protocol/group-by";
/** A trace's place among its siblings. The root has no parent. */
export type Place = { parent: string | null; ordinal: number };

/** A trace that has been opened or shut. `total` counts its children as of sequence `at`, or now. */
export type Branch = Place & { open: boolean; total: number; at?: number };
export type Branches = ReadonlyMap<string, Branch>;

/** Siblings on consecutive rows, from row `start`. */
type Span = Place & { start: number; count: number; depth: number };

export type Layout = ReturnType<typeof layOut>;

/** Which trace is on which row. The cost follows the open branches, however many children they have. */
export function layOut(rootId: string, branches: Branches) {
  const open = [...branches].filter(([, branch]) => branch.open);
  const openBelow = groupBy(open, ([, branch]) => branch.parent);

  const spans: Span[] = [];
  let rows = 0;
  const place = (parent: string | null, total: number, depth: number) => {
    let ordinal = 0;
    const upTo = (end: number) => {
      if (end > ordinal) spans.push({ parent, ordinal, depth, start: rows, count: end - ordinal });
      rows += end - ordinal;
      ordinal = end;
    };
    const open = (openBelow.get(parent) ?? []).sort(([, left], [, right]) => left.ordinal - right.ordinal);
    for (const [id, branch] of open) {
      if (branch.ordinal >= total || (parent === null && id !== rootId)) continue;
      upTo(branch.ordinal + 1);
      place(id, branch.total, depth + 1);
    }
    upTo(total);
  };
  place(null, 1, 0);

  return {
    rows,
    placeAt(row: number): (Place & { depth: number }) | undefined {
      const span = spans.find(({ start, count }) => row >= start && row < start + count);
      return span && { parent: span.parent, ordinal: span.ordinal + row - span.start, depth: span.depth };
    },
    /** Nothing where the place is under a shut branch. */
    rowOf({ parent, ordinal }: Place): number | undefined {
      const span = spans.find(
        (each) => each.parent === parent && ordinal >= each.ordinal && ordinal < each.ordinal + each.count,
      );
      return span && span.start + ordinal - span.ordinal;
    },
  };
}

type PathEntry = { id: string; ordinal: number };

/** Opens the way to the last of `path`, which runs from the root down. Nothing on the way need be loaded. */
export function withPathOpen(branches: Branches, path: PathEntry[], at?: number): Branches {
  const next = new Map(branches);
  path.slice(0, -1).forEach(({ id, ordinal }, depth) => {
    const known = branches.get(id);
    // The path is today's, so it says nothing of how many children there were in the past.
    const atLeast = at === undefined || !known ? (path[depth + 1]?.ordinal ?? 0) + 1 : 0;
    const total = Math.max(known?.total ?? 0, atLeast);
    next.set(id, { ...known, parent: path[depth - 1]?.id ?? null, ordinal, open: true, total });
  });
  return next;
}

type FetchedRow = Place & { id: string; total: number };

/** Takes in the counts of rows just fetched, and returns the same map if there is nothing new. */
export function withCounts(
  branches: Branches,
  seen: FetchedRow[],
  at: number | undefined,
  openAll: boolean,
): Branches {
  let next: Map<string, Branch> | undefined;
  for (const { id, parent, ordinal, total } of seen) {
    const known = (next ?? branches).get(id);
    // Children are never taken away, so of two counts for one moment the lower is only the older.
    const news = known ? known.at !== at || total > known.total : openAll && total > 0;
    if (!news) continue;
    next ??= new Map(branches);
    next.set(id, { parent, ordinal, total, at, open: known?.open ?? true });
  }
  return next ?? branches;
}
