import { ROOT } from "@/server/protocol/ids";
import { badField } from "@/server/protocol/refusal";
import { requirePerson } from "@/server/protocol/run/guards";
import { refuse, type Turn } from "@/server/protocol/turn";
import { requireBuilding } from "./guards";
import { releaseReplans } from "./review";
import { isBelow, isOpen, NEW_WORK, parentOf, type Trace, traceAt, type Work } from "./state";
import { returnRoot } from "./stop";
import { requestValidation } from "./validate";

/** `past` is the tree as a replay gives it at `sequence`. */
export type Rewind = { trace: number; sequence: number; reason: string; past: Map<number, Trace> };
type NumberedWork = Work & { number: number };

/** Keeps each event of a large rewind a readable size. */
const WORKS_PER_EVENT = 200;
const BLANK_WORK = { number: 0, ...NEW_WORK };
const WORK_KEYS = Object.keys(BLANK_WORK) as (keyof NumberedWork)[];

export function rewind(turn: Turn, command: Rewind): void {
  const { trace: number, sequence, reason, past } = command;
  const top = admit(turn, command);
  const subtree = [...turn.state.traces.values()]
    .filter((trace) => trace === top || isBelow(trace, top))
    .sort((left, right) => left.number - right.number);
  const later = subtree.filter((trace) => !past.has(trace.number) && trace.status !== "abandoned");
  const works = subtree.flatMap((trace) => restored(trace, past.get(trace.number)) ?? []);

  turn.emit({ type: "trace_rewound", trace: number, to: sequence, reason });
  if (later.length > 0)
    turn.follow({ type: "traces_abandoned", trace: number, numbers: later.map((trace) => trace.number) });
  for (let from = 0; from < works.length; from += WORKS_PER_EVENT) {
    turn.follow({ type: "traces_restored", trace: number, works: works.slice(from, from + WORKS_PER_EVENT) });
  }

  const parent = parentOf(top);
  if (parent !== null) releaseReplans(turn, parent);
  else {
    // Whatever parked the run over its root's report is undone, and nobody is left to decide on that report.
    returnRoot(turn, ["awaiting_review"]);
    if (turn.run.parked?.cause.startsWith("root_")) turn.follow({ type: "run_resumed" });
  }
  for (const work of works) if (work.status === "validating") requestValidation(turn, work.number);
}

function admit(turn: Turn, { trace: number, sequence, past }: Rewind): Trace {
  requirePerson(turn);
  requireBuilding(turn);
  const { run } = turn;
  if (run.phase !== "build") refuse("Only a run that is building can be rewound. Approve its plan first.");
  if (sequence > run.sequence)
    throw badField(["sequence"], `The run is at sequence ${run.sequence}. Choose an earlier one.`);
  const [now, then] = [traceAt(turn.state, number), past.get(number)];
  if (number === ROOT && sequence < run.build_since) {
    refuse(
      `A rewind never touches an approval. Choose sequence ${run.build_since}, where this build began, or later.`,
    );
  }
  if (!then || !isOpen(then) || !isOpen(now)) {
    refuse(
      "A trace can be rewound only if it is open both now and at that sequence. Rewind its parent instead.",
    );
  }
  return now;
}

/** The trace's work as it was, or null where the rewind leaves it as it is. */
function restored(now: Trace, then: Trace | undefined): NumberedWork | null {
  if (!then) return null;
  const work = workOf(then);
  if (then.status === "running" || then.status === "validating") {
    const attention = then.status === "running" ? then.attention : null;
    return Object.assign(work, { attempt: now.highest_attempt + 1, corrections: 0, ticket: null, attention });
  }
  return JSON.stringify(workOf(now)) === JSON.stringify(work) ? null : work;
}

/** Overwriting a copy is several times faster than building an object key by key. */
function workOf(trace: Trace): NumberedWork {
  const work: Record<string, unknown> = { ...BLANK_WORK };
  for (const key of WORK_KEYS) work[key] = trace[key];
  return work as NumberedWork;
}
