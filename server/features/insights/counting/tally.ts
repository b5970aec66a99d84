import { addTo, type Cell, type Counts, isOfPair, type Party } from "@/server/features/insights/wire/counts";
import type { Event } from "@/server/protocol/events";
import type { Verdict } from "@/server/protocol/review/reply";
import type { Author } from "@/server/protocol/run/records";

/** All that is kept of a run in order to go on counting it. One is stored per run, so what is empty is left out. */
export type Tally = {
  /** The last event that was counted. */
  read: number;
  author: string;
  /** What concerns the run as a whole. It goes to the pair of its latest plan review, else to its first pair. */
  own: Counts;
  cells: Cell[];
  /** The index of that pair, if not the first. */
  lead?: number;
  imported?: true;
  wait?: { on: Party; since: number };
  /** Whom the root's report waits for, if not the agent. */
  root?: Party;
  /** Whom the run's own step waits for. It comes before the root's. */
  step?: Party | "nobody";
  building?: true;
  /** The model's last verdict, until the plan changes or a person goes against it. */
  standing?: Verdict;
  /** For each finding in the ledger, the index of the pair that raised it, or -1 for a person. */
  raised?: number[];
  /** Traces whose report says `partial`, until it is validated. */
  partial?: number[];
  /** Some child has another author than the run's. */
  mixed?: true;
  /** The sequences of alarms that nobody has taken yet. */
  alarms?: number[];
  /** A verdict of this run was drawn for a spot check. */
  drawn?: true;
};

export function newTally(): Tally {
  return { read: 0, author: "", own: {}, cells: [] };
}

/** Without what a database's text cannot hold, since it becomes a key. */
export function authorLabel({ model, family }: Author): string {
  return (model ?? family ?? "").replace(/[\0\p{Cs}]/gu, "\uFFFD");
}

/** Comes before the counting, so that the counter knows whether it must look up who wrote a report. */
export function noteAuthors(tally: Tally, event: Event): void {
  if (event.type === "run_created") tally.author = authorLabel(event.run.author);
  if (event.type !== "children_delegated") return;
  if (event.children.some(({ author }) => authorLabel(author) !== tally.author)) tally.mixed = true;
}

export function cellIndex(tally: Tally, reviewer: string, author = tally.author): number {
  const index = tally.cells.findIndex((cell) => isOfPair(cell, { author, reviewer }));
  return index >= 0 ? index : tally.cells.push({ author, reviewer, counts: {} }) - 1;
}

export function countsAt(tally: Tally, index = tally.lead ?? 0): Counts {
  return tally.cells[index]?.counts ?? {};
}

/** What the run adds to the totals. */
export function cellsOf(tally: Tally): Cell[] {
  if (tally.imported || tally.read === 0) return [];
  const cells = tally.cells.length > 0 ? tally.cells : [{ author: tally.author, reviewer: "", counts: {} }];
  return cells.map((cell, index) => ({
    ...cell,
    counts: addTo({ ...cell.counts }, index === (tally.lead ?? 0) ? tally.own : {}),
  }));
}
