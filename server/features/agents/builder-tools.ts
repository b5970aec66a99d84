import { parseJson } from "@/server/engine/calls/parse-json";
import type { Tool } from "@/server/features/tools/define-tool";
import { addressOf } from "@/server/features/traces/open-trace";
import { ROOT, traceId } from "@/server/protocol/ids";
import { LIMITS } from "@/server/protocol/limits";
import { RequestError, refuse } from "@/server/protocol/request-error";
import { isJsonObject, type JsonObject } from "@/server/protocol/text";
import { traceAt } from "@/server/protocol/trace/state";
import type { Step } from "./behaviour";
import { type AgentClient, toolsNamed } from "./client";
import { BUILDER_BOUNDS, clip } from "./prompts/builder";

const MOST_VALUES = 250_000;
const READS_CONTEXT = ["list_context", "read_context"] as const;

const FOR_ALL = [
  "submit_task_report",
  "review_task_result",
  "take_action",
  "wait",
  "get_trace",
  "get_history",
  "list_traces",
  "store_context",
  ...READS_CONTEXT,
] as const;

export function toolsOf({ state, trace }: Step): Tool[] {
  const mayDelegate = traceAt(state, trace).path.length < BUILDER_BOUNDS.depth;
  return toolsNamed([
    ...FOR_ALL,
    ...(mayDelegate ? ["delegate" as const] : []),
    ...(trace === ROOT ? ["escalate" as const] : []),
  ]);
}

/** A child keeps its parent's author: a builder that named another would choose its own validator. */
function withoutAuthors(children: unknown[]): unknown[] {
  return children.map((child) => (isJsonObject(child) ? { ...child, author: undefined } : child));
}

/** A parent reads a child's context with the child's token, which delegating gave it. */
async function readerOf({ client, state, trace }: Step, trace_id: unknown): Promise<AgentClient> {
  if (!trace_id) return client;
  const { id, parent_trace_id } = await client.callTool("get_trace", { trace_id: trace_id as string });
  return parent_trace_id === traceId(state.run.id, trace) ? client.asChild(addressOf(id).number) : client;
}

/** Makes one of a model's calls, and returns what the model is shown of the answer. `had` counts children. */
export async function makeToolCall(
  step: Step,
  had: { children: number },
  name: string,
  given: JsonObject,
  key: string,
) {
  const tool = toolsOf(step).find((each) => each.name === name);
  if (!tool) throw new RequestError("not_found", "You have no such tool. Use one of those listed.");
  // These arguments come by no request, and are held to a request's limits all the same.
  const args = parseJson(JSON.stringify(given), {
    depth: LIMITS.jsonDepth,
    values: MOST_VALUES,
  }) as JsonObject;
  // A builder that waits would hold a job slot. It is called again when it is its turn.
  if ("wait" in (tool.inputSchema.properties as JsonObject)) args.wait = 0;
  if (name === "delegate" && Array.isArray(args.children)) {
    const most = BUILDER_BOUNDS.children;
    if (had.children + args.children.length > most)
      refuse(`A builder may have ${most} children. Delegate fewer, or do the work here.`);
    args.children = withoutAuthors(args.children);
  }
  const client = READS_CONTEXT.some((each) => each === name)
    ? await readerOf(step, args.trace_id)
    : step.client;
  const { next: _, ...answer } = await tool.call(client.once(key).request, args);
  // The server starts the children, so no credential need reach a vendor.
  if (Array.isArray(answer.children)) {
    had.children += answer.children.length;
    answer.children = answer.children.map(({ token: _, ...child }) => child);
  }
  return clip(JSON.stringify(answer));
}
