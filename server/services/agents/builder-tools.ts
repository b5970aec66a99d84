import { BUILDER_BOUNDS, clip } from "@/server/protocol/agents/builder";
import { ROOT, traceId } from "@/server/protocol/ids";
import { LIMITS } from "@/server/protocol/limits";
import { Refusal } from "@/server/protocol/refusal";
import { isJsonObject, type JsonObject } from "@/server/protocol/text";
import { traceAt } from "@/server/protocol/trace/state";
import { parseJson } from "@/server/services/parse-json";
import { placeOf } from "@/server/services/traces/open-trace";
import type { AgentClient, Tool } from "./client";
import type { Step } from "./role";

const MOST_VALUES = 250_000;
const READS_CONTEXT = ["list_context", "read_context"];
const FOR_ALL = [
  ...["submit_task_report", "review_task_result", "take_action", "wait"],
  ...["get_trace", "get_history", "list_traces", "store_context", ...READS_CONTEXT],
];

export function toolsOf({ client, state, trace }: Step): Tool[] {
  const mayDelegate = traceAt(state, trace).path.length < BUILDER_BOUNDS.depth;
  return client.tools([
    ...FOR_ALL,
    ...(mayDelegate ? ["delegate"] : []),
    ...(trace === ROOT ? ["escalate"] : []),
  ]);
}

/** A child keeps its parent's author: a builder that named another would choose its own validator. */
function withoutAuthors(children: unknown[]): unknown[] {
  return children.map((child) => (isJsonObject(child) ? { ...child, author: undefined } : child));
}

/** A parent reads a child's context with the child's token, which delegating gave it. */
async function readerOf({ client, state, trace }: Step, trace_id: unknown): Promise<AgentClient> {
  if (!trace_id) return client;
  const { id, parent_trace_id } = await client.use("get_trace", { trace_id });
  return parent_trace_id === traceId(state.run.id, trace)
    ? client.asChild(placeOf(String(id)).number)
    : client;
}

/** Makes one of a model's calls, and returns what the model is shown of the answer. `had` counts children. */
export async function callTool(
  step: Step,
  had: { children: number },
  name: string,
  given: JsonObject,
  key: string,
) {
  const tool = toolsOf(step).find((each) => each.name === name);
  if (!tool) throw new Refusal("not_found", "You have no such tool. Use one of those listed.");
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
      throw new Refusal(
        "not_allowed",
        `A builder may have ${most} children. Delegate fewer, or do the work here.`,
      );
    args.children = withoutAuthors(args.children);
  }
  const client = READS_CONTEXT.includes(name) ? await readerOf(step, args.trace_id) : step.client;
  const { next: _, ...answer } = await client.use(name, args, key);
  // The server starts the children, so no credential need reach a vendor.
  if (Array.isArray(answer.children)) {
    had.children += answer.children.length;
    answer.children = answer.children.map(({ token: _, ...child }) => child);
  }
  return clip(JSON.stringify(answer));
}
