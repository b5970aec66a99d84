import type { Message, Said } from "@/server/models/types";
import { sha256 } from "@/server/protocol/digest";
import { ROOT } from "@/server/protocol/ids";
import { enclose } from "@/server/protocol/review/material";
import { planText } from "@/server/protocol/text";
import { traceAt } from "@/server/protocol/trace/state";
import type { Step } from "./behaviour";
import { BUILDER_RULES, builderCall, clipped } from "./prompts/builder";
import { jsonPiece, textPiece } from "./prompts/prompt";

const MOST_REFS = 50;

export type ToolResult = { text: string; refused: boolean };
/** One past step: how it was called on, what it said, and its calls' results in order. `after` names what it had read. */
export type PastStep = { after: string; call: string; said: Said; results: ToolResult[] };

export function callsIn(said: Said) {
  return said.filter((part) => part.type === "tool-call");
}

const fromUser = (text: string): Message => ({ role: "user", content: [{ type: "text", text }] });

function messagesOf({ call, said, results }: PastStep): Message[] {
  const answers = callsIn(said).map(({ toolCallId, toolName }, index) => {
    const { text = "Not made.", refused = true } = results[index] ?? {};
    const output = { type: refused ? "error-text" : "text", value: text } as const;
    return { type: "tool-result", toolCallId, toolName, output } as const;
  });
  if (said.every(({ type }) => type === "reasoning")) return [];
  const told: Message[] = answers.length > 0 ? [{ role: "tool", content: answers }] : [];
  return [fromUser(call), { role: "assistant", content: said }, ...told];
}

/** Anthropic binds a model's thinking to all that came before it, and may refuse it after anything else. */
function withHistory(opening: Message[], history: PastStep[]) {
  const messages = [...opening];
  let after = sha256(JSON.stringify(opening));
  for (const exchange of history) {
    const said = exchange.said.filter(
      (part) => exchange.after === after || part.type !== "reasoning" || !part.providerOptions?.anthropic,
    );
    const added = messagesOf({ ...exchange, said });
    messages.push(...added);
    after = sha256(after + JSON.stringify(added));
  }
  return { messages, after };
}

/** The approved plan and what people said of it. They are the root's to carry out. */
async function planPieces({ client, state: { run }, trace }: Step) {
  if (trace !== ROOT) return [];
  const { decisions } = await client.api.runs.get({ id: run.id });
  const notes = decisions.slice(-3).map(({ decision, reason, comments }) => ({ decision, reason, comments }));
  const approved =
    run.approval && (await client.api.runs.revision({ id: run.id, revision: run.approval.revision }));
  return [
    ...textPiece("approved plan", approved && planText(approved.plan)),
    ...(notes.length > 0 ? [jsonPiece("people's notes", notes)] : []),
  ];
}

/** The task is read afresh for each step, so only the history is ever cut. */
export async function builderMessages(
  step: Step,
  history: PastStep[],
  now: { step: number; steps_allowed: number; correction: string | null; blocked: string[] },
) {
  const { client, state } = step;
  const { anchor, brief_text, task_report: _, waiting: __, ...view } = await client.callTool("get_trace", {});
  const { items } = await client.callTool("list_context", {});
  const { path, goal_id } = traceAt(state, step.trace);
  const { correction, blocked, ...count } = now;
  const open = <Item extends { child_trace_id: string | null }>(list: Item[]) =>
    list.filter(({ child_trace_id }) => !blocked.includes(child_trace_id ?? ""));
  // The reports come last, where a cut costs least.
  const { pending_reviews, next_actions, ...head } = view;
  const current = {
    ...{ ...head, ...count, depth: path.length, goal_id },
    refs: items
      .sort((left, right) => left.ref_id.localeCompare(right.ref_id, "en", { numeric: true }))
      .slice(-MOST_REFS)
      .map(({ ref_id, version, source, kind }) => ({ ref_id, version, source, kind })),
    next_actions: open(next_actions),
    pending_reviews: open(pending_reviews),
  };
  const task = [
    jsonPiece("anchor", anchor),
    ...textPiece("conventions", step.settings.conventions),
    ...textPiece("your brief", brief_text ?? null),
    ...(await planPieces(step)),
  ];
  const call = builderCall(view.id, current, correction);
  const opening: Message[] = [
    { role: "system", content: BUILDER_RULES },
    fromUser(`This is your task.${enclose(task.map(clipped)).join("")}`),
  ];
  const { messages, after } = withHistory(opening, history);
  return { call, after, messages: [...messages, fromUser(call)] };
}
