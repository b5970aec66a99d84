import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { PLANNER, REVIEWERS } from "@/demo/content/cast";
import { close, listen } from "@/demo/loopback";
import { readCall } from "@/server/features/agents/prompts/prompt";
import { materialIn } from "@/server/protocol/review/material";
import { REPORT_LABEL } from "@/server/protocol/trace/validator";
import { sendError, sendJson } from "@/server/transport/http/respond";
import { build, type ToolCall } from "./builder";
import { clarify, plan } from "./planner";
import { review } from "./reviewer";
import { validate } from "./validator";
import { anthropicBody, responsesBody, tokensIn } from "./vendor-replies";

/** Long enough to see that a model is at work. */
const THINKING_MS = 900;

const Messages = z.array(
  z.object({ content: z.union([z.string(), z.array(z.object({ text: z.string().optional() }))]) }),
);
/** Anthropic's Messages API has `messages`, and OpenAI's Responses API has `input`. */
const Asked = z.object({ model: z.string(), messages: Messages.optional(), input: Messages.optional() });

/** What the scripted model says to a prompt. It keeps no state, so no order of calls can confuse it. */
export function replyTo(prompt: string): string | ToolCall {
  const call = readCall(prompt);
  if (call?.role === "builder") return build(call.material);
  if (call) return JSON.stringify(call.role === "planner" ? plan(call.material) : clarify(call.material));
  const { pieces } = materialIn(prompt);
  const holds = (name: string) => pieces.some(({ label }) => label === name);
  if (holds(REPORT_LABEL)) return JSON.stringify(validate(pieces));
  // The anchors say all that the demo's work must do, so its checklists add nothing.
  return JSON.stringify(holds("approved plan") ? { items: [] } : review(pieces));
}

function answer({ model, messages, input }: z.infer<typeof Asked>): object {
  const last = (messages ?? input)?.at(-1)?.content ?? "";
  const prompt = typeof last === "string" ? last : (last.at(-1)?.text ?? "");
  const reply = replyTo(prompt);
  const said =
    typeof reply === "string"
      ? { text: reply, toolCalls: [] }
      : { text: "", toolCalls: [{ id: randomUUID(), ...reply }] };
  const usage = { input_tokens: tokensIn(prompt), output_tokens: tokensIn(JSON.stringify(reply)) };
  return (messages ? anthropicBody : responsesBody)({ model, ...said, ending: "stop", usage });
}

/** The scripted models, on a loopback port, where the server calls them as it would call a vendor. */
export async function serveModels() {
  const pace = { hurried: true };
  const server = createServer({ keepAliveTimeout: 60_000 }, async (request, response) => {
    try {
      const asked = Asked.parse(await json(request));
      if (!pace.hurried) await sleep(THINKING_MS);
      sendJson(response, 200, answer(asked));
    } catch (error) {
      sendError(response, error);
    }
  });
  const url = await listen(server, 0);
  const variables = {
    COUNTERSIGN_REVIEWERS: REVIEWERS.join(),
    COUNTERSIGN_PLANNER: PLANNER,
    OPENAI_BASE_URL: `${url}/v1`,
    OPENAI_API_KEY: "not-a-key",
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: "not-a-key",
  };
  return { pace, variables, stop: () => close(server) };
}

export type Pace = Awaited<ReturnType<typeof serveModels>>["pace"];
