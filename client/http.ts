import type { IncomingMessage } from "node:http";
import type { RefusalBody } from "@/server/protocol/refusal";
import { isJsonObject } from "@/server/protocol/text";
import { CountersignError } from "./error";

type Request = { method: string; headers: Record<string, string>; body?: string; signal: AbortSignal };

/** Not fetch, which takes longer to load than a whole hook takes to run. This follows no redirect, so a key stays put. */
async function exchange(url: URL, { body, ...options }: Request) {
  const { request } = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(url, options, resolve).on("error", reject).end(body);
  });
  return { response, text: Buffer.concat(await response.toArray()).toString() };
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
    const why = request.signal.aborted ? "no answer in time" : (cause.code ?? cause.message);
    const message = `Cannot reach Countersign at ${url.origin} (${why}).`;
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
