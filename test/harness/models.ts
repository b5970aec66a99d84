import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { close, listen } from "@/demo/loopback";
import { jsonText, type ModelReply, tokensIn } from "@/demo/models/vendor-replies";
import { CHECK } from "@/server/models/whole-prompt";
import type { Json } from "./caller";
import { PROTOCOLS, type Protocol } from "./vendors";

export type Call = {
  prompt: string;
  model: string;
  /** The request, in its vendor's format. */
  body: Json;
  protocol: Protocol;
  path: string;
  headers: IncomingHttpHeaders;
};

/** A reply that writes the HTTP response itself. */
export class RawReply {
  constructor(readonly write: (response: ServerResponse, call: Call) => void) {}
}
/** A string is the reply's text; any other object is sent as JSON text. */
export type Scripted = string | object | RawReply;
export type Script = (call: Call) => Scripted | Promise<Scripted>;

/** An HTTP error. `error` is its message, or the vendor's whole `error` object. */
export const status = (code: number, headers: Record<string, string> = {}, error?: string | object) =>
  new RawReply((response) => {
    const detail = typeof error === "object" ? error : { message: error ?? `Scripted failure ${code}` };
    send(
      response,
      code,
      { type: "error", error: { type: "error", status: "ERROR", code, ...detail } },
      headers,
    );
  });
export const hang = () => new RawReply(() => {});
export const dropConnection = () => new RawReply((response) => response.destroy());
/** The model ran out of output tokens after `text`. */
export const cutOff = (text = '{"verdict":"approve","summ') =>
  new RawReply((response, call) => sendReply(response, call, text, { ending: "cut_off" }));
/** The model declines to answer. For a review that requests changes, see `refuse`. */
export const decline = (text = "I cannot help with that.") =>
  new RawReply((response, call) => sendReply(response, call, text, { ending: "refusal" }));

/** A reply that reports `input` tokens for the prompt. 0 stands for a server that does not count. */
export const counted = (input: number, text: string, output = tokensIn(text)) =>
  new RawReply((response, call) =>
    sendReply(response, call, text, { usage: { input_tokens: input, output_tokens: output } }),
  );

export type ToolCall = [name: string, input: unknown];
let toolCallsMade = 0;

/** A reply that calls tools. An input that is a string is sent as it is, where the protocol allows. */
export const callTools = (...calls: ToolCall[]) =>
  new RawReply((response, call) => {
    const toolCalls = calls.map(([name, input]) => ({ id: `call_${++toolCallsMade}`, name, input }));
    sendReply(response, call, JSON.stringify(calls), { toolCalls });
  });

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

export const isChecklist = (prompt: string) => prompt.startsWith("You are writing a checklist");
export const isValidation = (prompt: string) => prompt.startsWith("You are validating");

/** Approves a plan, adds nothing to a checklist, and passes a report. */
export function agrees(prompt: string) {
  if (isChecklist(prompt)) return { items: [] };
  return isValidation(prompt) ? validates(prompt) : approve(prompt);
}

function send(response: ServerResponse, code: number, body: object, headers = {}) {
  response.writeHead(code, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

function sendReply(response: ServerResponse, call: Call, text: string, special?: Partial<ModelReply>) {
  const usage = { input_tokens: tokensIn(call.prompt), output_tokens: tokensIn(text) };
  const reply: ModelReply = { model: call.model, text, toolCalls: [], ending: "stop", usage, ...special };
  send(response, 200, PROTOCOLS[call.protocol].body(reply));
}

function textOf(content: Json): string {
  if (typeof content === "string") return content;
  if (Array.isArray(content)) return content.map(textOf).join("");
  return content ? textOf(content.text ?? content.content ?? content.parts) : "";
}

/**
 * A scripted stand-in for the vendors' APIs, on a free local port. It approves until told otherwise.
 * Under load, turn `keepCalls` off and read their number from `GET /calls`.
 */
export async function startMockModels({ keepCalls = true } = {}) {
  let count = 0;
  const calls: Call[] = [];
  const checks: Call[] = [];
  let checkScript: Script = () => "OK";
  let script: Script = ({ prompt }) => approve(prompt);

  const server = createServer({ keepAliveTimeout: 75_000 }, async (request, response) => {
    const path = request.url ?? "";
    if (path === "/calls") return send(response, 200, { count });
    const protocol = (Object.keys(PROTOCOLS) as Protocol[]).find((name) => PROTOCOLS[name].path.test(path));
    if (!protocol) return send(response, 404, { error: { message: `No route ${path}` } });
    try {
      const body: Json = await json(request);
      const model = body.model ?? /models\/(.+):/.exec(path)?.[1];
      const prompt = textOf(body.messages ?? body.input ?? body.contents);
      const call = { prompt, model, body, protocol, path, headers: request.headers };
      const isCheck = prompt.startsWith(CHECK);
      if (!isCheck) count++;
      if (keepCalls) (isCheck ? checks : calls).push(call);
      const reply = await (isCheck ? checkScript : script)(call);
      if (reply instanceof RawReply) return reply.write(response, call);
      sendReply(response, call, jsonText(reply));
    } catch (error) {
      send(response, 500, { error: { message: `The script failed: ${error}` } });
    }
  });
  const url = await listen(server, 0);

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
    close: () => close(server),
  };
}

export type MockModels = Awaited<ReturnType<typeof startMockModels>>;
