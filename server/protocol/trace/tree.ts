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

function adjusted(counts: Counts, lost: Key[], gained: Key[]): Counts {
  const next = { ...counts };
  for (const key of gained) next[key] = (next[key] ?? 0) + 1;
  for (const key of lost) {
    next[key] = (next[key] ?? 0) - 1;
    if (next[key] === 0) delete next[key];
  }
  return next;
}

/** Puts a trace in the tree, and keeps right what follows from it: its timeline and its ancestors' counts. */
export function put(traces: Map<number, Trace>, trace: Trace, sequence: number): void {
  const before = traces.get(trace.number);
  const moved = before?.status !== trace.status;
  traces.set(trace.number, {
    ...trace,
    highest_attempt: Math.max(trace.highest_attempt, trace.attempt),
    timeline: moved ? [...trace.timeline, [sequence, trace.status]] : trace.timeline,
  });

  const [was, now] = [countedAs(before), countedAs(trace)];
  const lost = was.filter((key) => !now.includes(key));
  const gained = now.filter((key) => !was.includes(key));
  if (lost.length + gained.length === 0) return;
  trace.path.forEach((number, depth) => {
    const ancestor = traces.get(number);
    if (!ancestor) throw new Error(`Trace ${number} was not loaded with its descendant.`);
    const children =
      depth === trace.path.length - 1 ? adjusted(ancestor.children, lost, gained) : ancestor.children;
    traces.set(number, { ...ancestor, children, below: adjusted(ancestor.below, lost, gained) });
  });
}
