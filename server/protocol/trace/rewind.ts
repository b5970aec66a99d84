import { z } from "zod";
import { defineCommand } from "@/server/protocol/command";
import type { DecisionContext } from "@/server/protocol/decision-context";
import { Note, Wait } from "@/server/protocol/fields";
import { ROOT } from "@/server/protocol/ids";
import { badField, refuse } from "@/server/protocol/request-error";
import { requirePerson } from "@/server/protocol/run/guards";
import { whyNotSigner } from "@/server/protocol/run/own-work";
import { isObserved } from "@/server/protocol/work/state";
import { returnRoot } from "./close";
import { requireBuilding } from "./guards";
import { type OnTrace, TraceInput } from "./inputs";
import type { TraceProgress } from "./records";
import { releaseReplans } from "./review";
import { isBelow, isOpen, NEW_PROGRESS, parentOf, type Trace, traceAt } from "./state";
import { requestValidation } from "./validate";

export const PreviewRewindInput = TraceInput.extend({ sequence: z.int().min(1) });
export type PreviewRewindInput = z.infer<typeof PreviewRewindInput>;

/** `past` is the tree as a replay gives it at `sequence`. */
type Facts = OnTrace & { past: Map<number, Trace> };

type NumberedProgress = TraceProgress & { number: number };

/** Keeps each event of a large rewind a readable size. */
const TRACES_PER_EVENT = 200;
/** A report that is put back in one of these has shed whatever was held against it since. */
const REVIVES_REPORT: Trace["status"][] = ["validating", "awaiting_review", "accepted"];
const BLANK_PROGRESS = { number: 0, ...NEW_PROGRESS };
const PROGRESS_KEYS = Object.keys(BLANK_PROGRESS) as (keyof NumberedProgress)[];

export const rewind = defineCommand({
  input: PreviewRewindInput.extend({ reason: Note, wait: Wait }),
  rule(context, { sequence, reason }, { trace: number, past }: Facts) {
    const top = requireRewindable(context, number, sequence, past);
    const subtree = [...context.state.traces.values()]
      .filter((trace) => trace === top || isBelow(trace, top))
      .sort((left, right) => left.number - right.number);
    const later = subtree.filter((trace) => !past.has(trace.number) && trace.status !== "abandoned");
    const works = subtree.flatMap((trace) => restored(trace, past.get(trace.number)) ?? []);
    if (
      works.some(({ status }) => REVIVES_REPORT.includes(status)) &&
      whyNotSigner(context.run, context.given)
    )
      refuse(
        "This would bring back a report of your own agent's, and in this project someone else must do that. Choose a sequence from before it reported.",
      );

    context.emit({ type: "trace_rewound", trace: number, to: sequence, reason });
    if (later.length > 0)
      context.follow({
        type: "traces_abandoned",
        trace: number,
        numbers: later.map((trace) => trace.number),
      });
    for (let from = 0; from < works.length; from += TRACES_PER_EVENT) {
      context.follow({
        type: "traces_restored",
        trace: number,
        works: works.slice(from, from + TRACES_PER_EVENT),
      });
    }

    const parent = parentOf(top);
    if (parent !== null) releaseReplans(context, parent);
    else {
      // Whatever parked the run over its root's report is undone, and nobody is left to decide on that report.
      returnRoot(context, ["awaiting_review"]);
      if (context.run.parked?.cause.startsWith("root_")) context.follow({ type: "run_resumed" });
    }
    for (const progress of works)
      if (progress.status === "validating") requestValidation(context, progress.number);
  },
});

function requireRewindable(
  context: DecisionContext,
  number: number,
  sequence: number,
  past: Facts["past"],
): Trace {
  requirePerson(context);
  requireBuilding(context);
  const { run } = context;
  if (run.phase !== "build") refuse("Only a run that is building can be rewound. Approve its plan first.");
  if (sequence > run.sequence)
    throw badField(["sequence"], `The run is at sequence ${run.sequence}. Choose an earlier one.`);
  const [now, then] = [traceAt(context.state, number), past.get(number)];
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
  if (number === ROOT && isObserved(run) && then.status !== "running")
    refuse("That would have the same work judged twice. Choose a sequence at which the agent was working.");
  return now;
}

/** The trace's progress as it was, or null where the rewind leaves it as it is. */
function restored(now: Trace, then: Trace | undefined): NumberedProgress | null {
  if (!then) return null;
  const progress = progressOf(then);
  if (then.status === "running" || then.status === "validating") {
    const attention = then.status === "running" ? then.attention : null;
    return Object.assign(progress, {
      attempt: now.highest_attempt + 1,
      corrections: 0,
      ticket: null,
      attention,
    });
  }
  return JSON.stringify(progressOf(now)) === JSON.stringify(progress) ? null : progress;
}

/** Overwriting a copy is several times faster than building an object key by key. */
function progressOf(trace: Trace): NumberedProgress {
  const progress: Record<string, unknown> = { ...BLANK_PROGRESS };
  for (const key of PROGRESS_KEYS) progress[key] = trace[key];
  return progress as NumberedProgress;
}
