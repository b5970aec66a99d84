import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { CHECK } from "@/server/models/whole-prompt";

type Protocol = "chat" | "responses" | "anthropic" | "gemini";
type Ending = "stop" | "cut_off" | "refusal";
export type Call = {
  prompt: string;
  model: string;
  // biome-ignore lint/suspicious/noExplicitAny: each vendor's request, for tests to look into.
  body: any;
  protocol: Protocol;
  path: string;
  headers: IncomingHttpHeaders;
};

class Fault {
  constructor(readonly play: (response: ServerResponse, call: Call) => void) {}
}
/** A string is the reply's text; any other object is sent as JSON text. */
export type Scripted = string | object | Fault;
export type Script = (call: Call) => Scripted | Promise<Scripted>;

/** An HTTP error. `error` is its message, or the vendor's whole `error` object. */
export const status = (code: number, headers: Record<string, string> = {}, error?: string | object) =>
  new Fault((response) => {
    const detail = typeof error === "object" ? error : { message: error ?? `Scripted failure ${code}` };
    send(
      response,
      code,
      { type: "error", error: { type: "error", status: "ERROR", code, ...detail } },
      headers,
    );
  });
export const hang = () => new Fault(() => {});
export const dropConnection = () => new Fault((response) => response.destroy());
/** The model ran out of output tokens after `text`. */
export const cutOff = (text = '{"verdict":"approve","summ') =>
  new Fault((response, call) => send(response, 200, envelope(call, text, "cut_off")));
/** The model declined to answer. For a review that requests changes, see `refuse`. */
export const refusal = (text = "I cannot help with that.") =>
  new Fault((response, call) => send(response, 200, envelope(call, text, "refusal")));

/** A reply with another count of the prompt's tokens than the usual one. With 0, it counts none. */
export const counted = (input: number, text: string, output?: number) =>
  new Fault((response, call) => send(response, 200, envelope(call, text, "stop", input, output)));

export type ToolCall = [name: string, input: unknown];
let callsMade = 0;

/** A reply that calls tools. An input that is a string is sent as it is, where the protocol allows. */
export const callTools = (...calls: ToolCall[]) =>
  new Fault((response, call) => send(response, 200, toolEnvelope(call, calls)));

function toolEnvelope(call: Call, asked: ToolCall[]): object {
  const calls = asked.map(([name, input]) => {
    const text = typeof input === "string" ? input : JSON.stringify(input);
    return { id: `call_${++callsMade}`, name, input, text };
  });
  const plain = envelope(call, JSON.stringify(asked), "stop");
  if (call.protocol === "anthropic") {
    const content = calls.map(({ id, name, input }) => ({ type: "tool_use", id, name, input }));
    const thinking = { type: "thinking", thinking: "Scripted.", signature: `signed_${callsMade}` };
    return { ...plain, content: [thinking, ...content], stop_reason: "tool_use" };
  }
  if (call.protocol === "gemini") {
    const parts = calls.map(({ id, name, input }) => ({
      functionCall: { name, args: input },
      thoughtSignature: id,
    }));
    return { ...plain, candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }] };
  }
  if (call.protocol === "responses") {
    const output = calls.map(({ id, name, text }) => ({
      type: "function_call",
      id: `fc_${id}`,
      call_id: id,
      name,
      arguments: text,
    }));
    return { ...plain, output };
  }
  const tool_calls = calls.map(({ id, name, text }) => ({
    id,
    type: "function",
    function: { name, arguments: text },
  }));
  const message = { role: "assistant", content: null, tool_calls };
  return { ...plain, choices: [{ index: 0, message, finish_reason: "tool_calls" }] };
}

/** An approval that resolves every finding that the prompt lists. */
export function approve(prompt = "") {
  const ids = [...prompt.matchAll(/^<<<[0-9a-f]+ BEGIN finding (F\d+)>>>$/gm)].map((match) => match[1]);
  const earlier = ids.map((id) => ({ id, status: "resolved", note: "The revision deals with it." }));
  return { verdict: "approve", summary: "The plan is sound.", findings: [], earlier };
}

/** A request for changes with one blocker. Earlier findings go unmentioned, so they stay open. */
export function refuse(title: string, quote = "") {
  const findings = [{ severity: "blocker", title, detail: `Deal with this first: ${title}`, quote }];
  return { verdict: "request_changes", summary: "The plan needs changes.", findings, earlier: [] };
}

/** The validator's reply: every criterion and constraint that the prompt lists is met, or with `met` false none. */
export function validates(prompt: string, met = true) {
  const checks = (label: string) =>
    Array.from(
      { length: Number(new RegExp(`BEGIN ${label}, (\\d+) in all`).exec(prompt)?.[1]) },
      (_, index) => ({
        index: index + 1,
        met,
        evidence: met ? "The evidence shows it." : "Nothing shows it.",
      }),
    );
  return {
    reason: met ? "All is met." : "The evidence is missing.",
    criteria: checks("completion criteria"),
    constraints: checks("constraints"),
    issues: [],
    retry_from: met ? null : "evidence",
  };
}

function send(response: ServerResponse, code: number, body: object, headers = {}) {
  response.writeHead(code, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

function envelope(
  { protocol, model, prompt }: Call,
  text: string,
  ending: Ending,
  input = Math.ceil(prompt.length / 4),
  output = Math.ceil(text.length / 4),
): object {
  const refused = ending === "refusal";
  const usage = { input_tokens: input, output_tokens: output };
  if (protocol === "anthropic") {
    const stop_reason = { stop: "end_turn", cut_off: "max_tokens", refusal: "refusal" }[ending];
    const content = [{ type: "text", text }];
    return { id: "msg_1", type: "message", role: "assistant", model, content, stop_reason, usage };
  }
  if (protocol === "gemini") {
    const finishReason = { stop: "STOP", cut_off: "MAX_TOKENS", refusal: "SAFETY" }[ending];
    return {
      candidates: [{ content: { role: "model", parts: [{ text }] }, finishReason }],
      usageMetadata: { promptTokenCount: input, candidatesTokenCount: output },
      modelVersion: model,
    };
  }
  if (protocol === "responses") {
    const part = refused
      ? { type: "refusal", refusal: text }
      : { type: "output_text", text, annotations: [] };
    return {
      id: "resp_1",
      created_at: 1,
      model,
      status: ending === "cut_off" ? "incomplete" : "completed",
      incomplete_details: ending === "cut_off" ? { reason: "max_output_tokens" } : null,
      output: [{ type: "message", id: "msg_1", role: "assistant", content: [part] }],
      usage,
    };
  }
  const message = { role: "assistant", content: refused ? null : text, refusal: refused ? text : null };
  return {
    id: "chatcmpl-1",
    created: 1,
    model,
    choices: [{ index: 0, message, finish_reason: ending === "cut_off" ? "length" : "stop" }],
    usage: { prompt_tokens: input, completion_tokens: output, total_tokens: input + output },
  };
}

function textOf(content: Call["body"]): string {
  if (typeof content === "string") return content;
  if (Array.isArray(content)) return content.map(textOf).join("");
  return content ? textOf(content.text ?? content.content ?? content.parts) : "";
}

const ROUTES: [RegExp, Protocol][] = [
  [/^\/v1\/chat\/completions$/, "chat"],
  [/^\/v1\/responses$/, "responses"],
  [/^\/v1\/messages$/, "anthropic"],
  [/^\/v1beta\/models\/.+:generateContent$/, "gemini"],
];

/** A scripted stand-in for the vendors' APIs, on a free local port. It approves until told otherwise. */
export async function startMockModels() {
  const calls: Call[] = [];
  const checks: Call[] = [];
  let checkScript: Script = () => "OK";
  let script: Script = ({ prompt }) => approve(prompt);

  const server = createServer(async (request, response) => {
    const path = request.url ?? "";
    const protocol = ROUTES.find(([route]) => route.test(path))?.[1];
    if (!protocol) return send(response, 404, { error: { message: `No route ${path}` } });
    try {
      const body: Call["body"] = await json(request);
      const model = body.model ?? /models\/(.+):/.exec(path)?.[1];
      const prompt = textOf(body.messages ?? body.input ?? body.contents);
      const call = { prompt, model, body, protocol, path, headers: request.headers };
      const isCheck = prompt.startsWith(CHECK);
      (isCheck ? checks : calls).push(call);
      const reply = await (isCheck ? checkScript : script)(call);
      if (reply instanceof Fault) return reply.play(response, call);
      send(response, 200, envelope(call, typeof reply === "string" ? reply : JSON.stringify(reply), "stop"));
    } catch (error) {
      send(response, 500, { error: { message: `The script failed: ${error}` } });
    }
  });
  server.keepAliveTimeout = 60_000;
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    url,
    calls,
    /** The calls that only check whether a prompt fits. They are kept from `calls` and from the script. */
    checks,
    /** The settings that send `reviewers`, such as "openai:gpt-test,anthropic:claude-test", here. */
    variables: (reviewers: string): Record<string, string> => ({
      COUNTERSIGN_REVIEWERS: reviewers,
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_API_KEY: "mock-openai-key",
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "mock-anthropic-key",
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: "mock-gemini-key",
      COMPATIBLE_BASE_URL: `${url}/v1`,
      COMPATIBLE_API_KEY: "mock-compatible-key",
    }),
    script(next: Script, forChecks: Script = () => "OK") {
      script = next;
      checkScript = forChecks;
    },
    async close() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}

export type MockModels = Awaited<ReturnType<typeof startMockModels>>;
