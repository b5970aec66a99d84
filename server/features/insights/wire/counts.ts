import { ParkedReason } from "@/server/protocol/run/records";

export const PARTIES = ["model", "agent", "person"] as const;
export type Party = (typeof PARTIES)[number];

/** By the model rounds that it took; the last holds all longer ones. */
export const APPROVED_IN = ["in_0", "in_1", "in_2", "in_3", "in_4"] as const;

/** Each holds what took at most these minutes, and longer than the one before. */
export const ACKNOWLEDGED_WITHIN = { ack_5m: 5, ack_30m: 30, ack_4h: 240, ack_later: Infinity } as const;
export const ACKNOWLEDGED = Object.keys(ACKNOWLEDGED_WITHIN) as (keyof typeof ACKNOWLEDGED_WITHIN)[];

const PLAN_TOKENS = ["plan_in", "plan_out", "plan_lost"] as const;
const TASK_TOKENS = ["task_in", "task_out", "task_lost"] as const;

const COUNTERS = [
  "runs",
  "plans",
  "decided",
  "requests",
  "outages",
  "parked",
  ...ParkedReason.options,
  ...APPROVED_IN,
  "rounds",
  ...PARTIES.flatMap((party) => [`${party}_waits`, `${party}_ms`] as const),
  ...ACKNOWLEDGED,
  "ack_ms",
  "approvals",
  "refusals",
  "validations",
  "unclear",
  "overruled",
  "revoked",
  "findings",
  "waived",
  "satisfied",
  "contradicted",
  "approvals_upheld",
  "approvals_doubted",
  "refusals_upheld",
  "refusals_doubted",
  ...PLAN_TOKENS,
  ...TASK_TOKENS,
  "estimated",
] as const;
export type Counter = (typeof COUNTERS)[number];

/** Zeroes are left out. */
export type Counts = Partial<Record<Counter, number>>;

const SUMS = {
  approved: APPROVED_IN,
  approved_after_review: APPROVED_IN.slice(1),
  acknowledged: ACKNOWLEDGED,
  verdicts: ["approvals", "refusals"],
  replies: ["approvals", "refusals", "validations"],
  checks: ["approvals_upheld", "approvals_doubted", "refusals_upheld", "refusals_doubted"],
  checks_agreed: ["approvals_upheld", "refusals_upheld"],
  approvals_checked: ["approvals_upheld", "approvals_doubted"],
  refusals_checked: ["refusals_upheld", "refusals_doubted"],
  plan_tokens: PLAN_TOKENS,
  tokens: [...PLAN_TOKENS, ...TASK_TOKENS],
} satisfies Record<string, readonly Counter[]>;

/** Anything that can be counted, and whose runs can be listed. */
export type Figure = Counter | keyof typeof SUMS;
export const FIGURES = [...COUNTERS, ...Object.keys(SUMS)] as Figure[];

export function countersOf(figure: Figure): readonly Counter[] {
  return figure in SUMS ? SUMS[figure as keyof typeof SUMS] : [figure as Counter];
}

export function amountOf(counts: Counts, figure: Figure): number {
  return countersOf(figure).reduce((sum, counter) => sum + (counts[counter] ?? 0), 0);
}

export function count(counts: Counts, counter: Counter, by = 1): void {
  const sum = (counts[counter] ?? 0) + by;
  if (sum !== 0) counts[counter] = sum;
  else if (counter in counts) delete counts[counter];
}

export function addTo(counts: Counts, more: Counts, sign: 1 | -1 = 1): Counts {
  for (const counter of Object.keys(more) as Counter[]) count(counts, counter, sign * (more[counter] ?? 0));
  return counts;
}

/** An author's work as one reviewer saw it. "" is an author that stated no model, or no reviewer at all. */
export type Pair = { author: string; reviewer: string };
export type Cell = Pair & { counts: Counts };

export function isOfPair(cell: Pair, { author, reviewer }: Partial<Pair>): boolean {
  return (author ?? cell.author) === cell.author && (reviewer ?? cell.reviewer) === cell.reviewer;
}

export function sumOf(cells: Cell[]): Counts {
  return cells.reduce<Counts>((sum, { counts }) => addTo(sum, counts), {});
}
