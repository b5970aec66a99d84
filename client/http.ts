import type { IncomingMessage } from "node:http";
import type { RefusalBody } from "@/server/protocol/refusal";
import { isJsonObject } from "@/server/protocol/text";
import { CountersignError } from "./error";

type Request = {
  method: string;
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
  limitMs: number;
  onSent?: () => void;
};

/** Not fetch, whose loading would slow every hook. This follows no redirect, so a key stays where it was sent. */
function exchange(url: URL, { body, limitMs, onSent, ...options }: Request) {
  const { request } = process.getBuiltinModule(url.protocol === "https:" ? "node:https" : "node:http");
  let timer: NodeJS.Timeout;
  return new Promise<{ response: IncomingMessage; text: string }>((resolve, reject) => {
    const outgoing = request(url, options, (response) => {
      let text = "";
      response.setEncoding("utf8").on("error", reject);
      response.on("data", (chunk) => {
        text += chunk;
      });
      response.on("end", () => resolve({ response, text }));
    });
    outgoing.on("error", reject).end(body, onSent);
    // A timer of our own: on Node 20, a time-out inside AbortSignal.any is lost to garbage collection.
    timer = setTimeout(() => outgoing.destroy(new Error("no answer in time")), limitMs);
  }).finally(() => clearTimeout(timer));
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** One attempt. Whatever goes wrong comes out as a CountersignError. */
export async function requestJson(url: URL, request: Request): Promise<unknown> {
  const { response, text } = await exchange(url, request).catch((cause: NodeJS.ErrnoException) => {
    const message = `Cannot reach Countersign at ${url.origin} (${cause.code ?? cause.message}).`;
    throw new CountersignError({ code: "unreachable", message }, { cause });
  });
  const status = response.statusCode;
  const answer = parse(text);
  if (status === 200 && isJsonObject(answer)) return answer;

  const isRefusal =
    isJsonObject(answer) && typeof answer.code === "string" && typeof answer.message === "string";
  const message = `${url.origin} answered with HTTP ${status}, and not as Countersign does. Check the address.`;
  throw new CountersignError({
    ...(isRefusal ? (answer as RefusalBody) : { code: "bad_response", message }),
    status,
    retryAfterSeconds: Number(response.headers["retry-after"]) || 0,
  });
}
