import type { WorkAnswer } from "@/cli/hook/agent";
import type { Call } from "@/cli/hook/call";
import { firstCall } from "@/cli/hook/call";
import type { Conversation } from "@/cli/hook/conversation";
import { startPlanlessRun } from "@/cli/hook/work/planless";
import { ONCE } from "@/client/signing/known-runs";
import { failureOf, sentBack } from "./notices";
import { observe } from "./observe";
import type { VerdictOptions } from "./record";
import { report, traceOf } from "./record";
import type { Roster, SubAgent } from "./sub-agent";

/** This machine's server is started. One that does not answer holds nobody up for long. A hook asks only once. */
export function isServerUp(call: Call): Promise<boolean> {
  call.serverUp ??= firstCall(call, () => call.client.health(ONCE)).then(
    () => true,
    () => false,
  );
  return call.serverUp;
}

/** Has a stopped sub-agent's report judged. Gives what it must deal with, if it is sent back. */
export async function settle(
  call: Call,
  conversation: Conversation,
  one: SubAgent,
  roster: Roster,
  options: VerdictOptions,
): Promise<WorkAnswer | undefined> {
  const log = conversation.subAgents;
  const { key } = one;
  const message = one.end?.message ?? null;
  try {
    const evidence = message === null ? undefined : await observe(call, conversation, one, roster);
    // A turn with no plan becomes a run only once a file has changed.
    if (!conversation.state.work && evidence?.files.length) await startPlanlessRun(call, conversation);
    if (!conversation.state.work || !(await isServerUp(call)))
      return void log.add({ step: "let_go", key, undecided: true });

    const trace = await traceOf(call, conversation, one);
    const outcome = await report(call, trace, { message, evidence, more_work: one.hasMoreWork }, options);
    const failure =
      outcome === "sent_back" || outcome === "failed" ? await failureOf(call, one, trace) : undefined;
    if (failure && outcome === "sent_back") {
      log.add({ step: "sent_back", key });
      return sentBack(failure);
    }
    log.add({ step: "let_go", key, undecided: outcome === "undecided", failure });
  } catch {
    // A fault in this recording must not break the agent. The turn's end tries again.
    log.add({ step: "let_go", key, undecided: true });
  }
}
