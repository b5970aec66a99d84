import { z } from "zod";
import { defineCommand } from "@/server/protocol/command";
import type { DecisionContext } from "@/server/protocol/decision-context";
import { ROOT } from "@/server/protocol/ids";
import { hasReached } from "@/server/protocol/trace/bounds";
import { requireBuilding } from "@/server/protocol/trace/guards";
import type { OnTrace } from "@/server/protocol/trace/inputs";
import { TraceInput } from "@/server/protocol/trace/inputs";
import type { Ruling } from "@/server/protocol/trace/objects";
import { plainRuling } from "@/server/protocol/trace/objects";
import { emitReview } from "@/server/protocol/trace/review";
import type { Trace } from "@/server/protocol/trace/state";
import { hasPassed, isLive, parentOf, traceAt } from "@/server/protocol/trace/state";
import { ownReports } from "./report-sub-agent";
import { requireSubAgent } from "./resume";

/** The review that a coding agent does not make. It raises no alarm, since the whole work is judged later. */
export const reviewSubAgent = defineCommand({
  input: TraceInput.extend({
    attempt: z.int(),
    can_go_on: z.boolean().describe("The sub-agent can still be sent back."),
  }),
  rule(context, { attempt, can_go_on }, { trace: number }: OnTrace) {
    const trace = requireSubAgent(context, number);
    if (trace.attempt !== attempt || trace.attention || !isLive(trace)) return;
    requireBuilding(context);
    if (trace.status === "awaiting_review")
      emitReview(context, number, rulingOn(context, trace, can_go_on), null);
    if (traceAt(context.state, number).owed?.kind !== "resume") return;
    if (can_go_on) context.emit({ type: "action_taken", trace: number, note: null });
    else context.emit({ type: "action_dropped", trace: number, note: HAS_ENDED });
  },
});

const HAS_ENDED = "The sub-agent had ended, so it could not be sent back.";

function rulingOn(context: DecisionContext, trace: Trace, canGoOn: boolean): Ruling {
  if (hasPassed(trace)) return plainRuling("ASCEND", "It passed validation.");
  const parent = traceAt(context.state, parentOf(trace) ?? ROOT);
  const [last, before] = ownReports(trace).toReversed();
  const end =
    (trace.stopped_attempt !== null && "It was stopped.") ||
    (before?.observed?.change === last?.observed?.change && "It was sent back, and changed nothing.") ||
    (hasReached(context, "revision_cap", parent, trace) &&
      "It has been sent back as often as the project allows.") ||
    (!canGoOn && HAS_ENDED);
  return end ? plainRuling("FAIL", end) : plainRuling("REVISE_CHILD", "It failed validation.");
}
