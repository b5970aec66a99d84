import type { Counts } from "./records";
import type { Trace } from "./state";

type Key = keyof Counts;

function countedAs(trace: Trace | undefined): Key[] {
  if (!trace) return [];
  const keys: (Key | null)[] = [
    "total",
    trace.status,
    trace.owed && "owed",
    trace.attention && "needs_person",
    trace.attention && trace.status === "awaiting_review" ? "held" : null,
  ];
  return keys.filter((key) => key !== null);
}

/** Counts of zero are left out. */
function added(counts: Counts, change: Counts): Counts {
  const sums: Counts = {};
  for (const key of Object.keys({ ...counts, ...change }) as Key[]) {
    const sum = (counts[key] ?? 0) + (change[key] ?? 0);
    if (sum !== 0) sums[key] = sum;
  }
  return sums;
}

/**
 * Puts traces in the tree, and keeps right what follows from them: their timelines and their ancestors' counts.
 * Each ancestor is rewritten once, however many of its descendants change.
 */
export function put(traces: Map<number, Trace>, changed: Trace[], sequence: number): void {
  const changes = new Map<number, Pick<Trace, "children" | "below">>();
  function count({ path }: Trace, key: Key, by: number): void {
    path.forEach((number, depth) => {
      const change = changes.get(number) ?? { children: {}, below: {} };
      changes.set(number, change);
      change.below[key] = (change.below[key] ?? 0) + by;
      if (depth === path.length - 1) change.children[key] = (change.children[key] ?? 0) + by;
    });
  }

  for (const trace of changed) {
    const before = traces.get(trace.number);
    const moved = before?.status !== trace.status;
    traces.set(trace.number, {
      ...trace,
      highest_attempt: Math.max(trace.highest_attempt, trace.attempt),
      timeline: moved ? [...trace.timeline, [sequence, trace.status]] : trace.timeline,
    });
    const [was, now] = [countedAs(before), countedAs(trace)];
    for (const key of now) if (!was.includes(key)) count(trace, key, 1);
    for (const key of was) if (!now.includes(key)) count(trace, key, -1);
  }

  for (const [number, { children, below }] of changes) {
    const ancestor = traces.get(number);
    if (!ancestor) throw new Error(`Trace ${number} was not loaded with its descendant.`);
    traces.set(number, {
      ...ancestor,
      children: added(ancestor.children, children),
      below: added(ancestor.below, below),
    });
  }
}
