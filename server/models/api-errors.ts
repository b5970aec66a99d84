import { APICallError } from "@ai-sdk/provider";
import { fieldsOf } from "@/server/protocol/review/json-answer";
import { messageOf, tryParseJson } from "@/server/protocol/text";
import { kindFromText, ModelFailure } from "./backend";

function retryAfterMs({
  responseHeaders: headers = {},
  responseBody = "",
}: APICallError): number | undefined {
  const after = headers["retry-after"];
  // Gemini sends no header.
  const inBody = /"retryDelay":\s*"([\d.]+)s"/.exec(responseBody)?.[1];
  const wait = [
    Number(headers["retry-after-ms"]),
    Number(after) * 1000,
    Date.parse(after ?? "") - Date.now(),
    Number(inBody) * 1000,
  ].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

/** A connection that fails on every address has its reasons in a list, and no message. */
function describe(error: unknown): string {
  return error instanceof AggregateError ? describe(error.errors[0]) : messageOf(error);
}

export function outageOf(error: unknown): ModelFailure {
  if (error instanceof ModelFailure) return error;
  if (!APICallError.isInstance(error) || error.statusCode === undefined) {
    return new ModelFailure("passing", `the call failed: ${describe((error as Error).cause ?? error)}`);
  }
  const { statusCode: status, responseBody: body = "", message } = error;
  if (status < 300) {
    // Only a gateway's error says anything of the cause: a malformed reply may hold a review's words.
    const stated = kindFromText(JSON.stringify(fieldsOf(tryParseJson(body)).get("error") ?? ""));
    return new ModelFailure(stated ?? "passing", `the answer is not a model's reply: ${body || message}`);
  }

  const mayPass = status >= 500 || [408, 409, 429].includes(status);
  const stated = status === 413 ? "too_long" : kindFromText(`${message} ${body}`);
  const kind = stated ?? (mayPass ? "passing" : "lasting");
  const cause = `HTTP ${status}: ${message || body || "no reason given"}`;
  return new ModelFailure(kind, cause, { retryAfterMs: retryAfterMs(error) });
}

/** A refusal of the request's form that names no cause which we know. */
export function isBadRequest(error: unknown): boolean {
  if (!APICallError.isInstance(error)) return false;
  return [400, 422].includes(error.statusCode ?? 0) && !kindFromText(error.responseBody ?? "");
}

/** Whether a server may have refused the request for its JSON schema. Some say so, and some say only 400. */
export function mayRefuseSchema(error: unknown, vaguely: boolean): boolean {
  if (!APICallError.isInstance(error)) return false;
  const { statusCode: status = 0, responseBody: body = "" } = error;
  if (status < 400 || kindFromText(body)) return false;
  const named = /response_?format|schema|output_config|text\.format|structured output|grammar|json mode/i;
  return named.test(body) || (vaguely && isBadRequest(error));
}
