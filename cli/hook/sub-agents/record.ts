import type { Call } from "@/cli/hook/call";
import type { Conversation } from "@/cli/hook/conversation";
import { oneLine } from "@/cli/output/terminal";
import { maskSecrets } from "@/client/evidence/mask";
import { takesEvidence } from "@/client/signing/collect";
import type { Trace } from "@/client/traces";
import type { CallOptions } from "@/client/transport";
import { sha256 } from "@/server/protocol/digest";
import { ROOT, traceId } from "@/server/protocol/ids";
import { clip, headline } from "@/server/protocol/text";
import { isOpen } from "@/server/protocol/trace/state";
import type { SubAgent } from "./sub-agent";
import { ancestorsOf } from "./sub-agent";

// What is known of a sub-agent, on its way to the run's tree.

const LONGEST_TEXT = 100_000;
const POLL_SECONDS = 5;

const sendable = (text: string) => clip(maskSecrets(text), LONGEST_TEXT);

export const titleOf = ({ launch, title }: SubAgent) =>
  oneLine(headline(maskSecrets(launch?.title ?? launch?.prompt ?? title ?? "Sub-agent")));

/** Its trace, which is made if there is none, as are those above it. One whose parent is unknown goes under the root. */
export async function traceOf(
  call: Call,
  conversation: Conversation,
  one: SubAgent,
  options?: CallOptions,
): Promise<string> {
  let parent = traceId(conversation.state.work?.run ?? "", ROOT);
  for (const each of [one, ...ancestorsOf(one)].toReversed()) {
    if (!each.trace) {
      const { prompt, type } = each.launch ?? {};
      const body = {
        external_id: sha256(each.key),
        title: titleOf(each),
        prompt: prompt && sendable(prompt),
        author: type ? { name: headline(type) } : undefined,
      };
      each.trace = (await call.client.startSubAgent(parent, body, options)).id;
      conversation.subAgents.add({ step: "traced", key: each.key, trace: each.trace });
    }
    parent = each.trace;
  }
  return parent;
}

/** `canGoOn`: the sub-agent is still there, to be sent back. */
export type VerdictOptions = { canGoOn: boolean; deadline: number };

/** A person is waited for only where the project has one review, and they can still send it back. An outage is not waited out. */
async function verdictOn(
  { client }: Call,
  first: Trace,
  { canGoOn, deadline }: VerdictOptions,
): Promise<Trace> {
  const isAwaited = ({ waits_on, attention }: Trace) =>
    waits_on === "model" || (canGoOn && attention?.reason === "review_needed");
  let trace = first;
  while (isAwaited(trace) && Date.now() < deadline) {
    trace = await client.getTrace(trace.id, { wait: Math.min(POLL_SECONDS, (deadline - Date.now()) / 1000) });
    if (trace.waiting && !takesEvidence({ run: await client.getRun(trace.run_id) })) break;
  }
  return trace;
}

export type Outcome = "sent_back" | "failed" | "undecided" | "settled";

/** Sends its last message and its change, waits for the verdict, and makes the parent's review. */
export async function report(
  call: Call,
  id: string,
  { message, ...rest }: Parameters<Call["client"]["reportSubAgent"]>[1],
  options: VerdictOptions,
): Promise<Outcome> {
  const { client } = call;
  const { canGoOn } = options;
  const filed = await client.reportSubAgent(id, { ...rest, message: message && sendable(message) });
  // This very report was sent back before. Its event may only have come twice, until the sub-agent is known to be gone.
  if (filed.status === "running")
    return canGoOn || message === null ? "undecided" : report(call, id, { message: null }, options);
  const judged = await verdictOn(call, filed, options);
  const { status, attempt } =
    judged.waits_on === "parent"
      ? await client.reviewSubAgent(id, { attempt: judged.attempt, can_go_on: canGoOn })
      : judged;
  if (status === "running") return "sent_back";
  if (isOpen({ status })) return "undecided";
  // Its parent knows of one that was gone at once, and nothing was found against that one.
  return status === "failed" && (message !== null || attempt > 1) ? "failed" : "settled";
}
