import { type IncomingHttpHeaders, STATUS_CODES } from "node:http";
import { request } from "undici";
import type { Variables } from "@/local/data-folder";
import { dispatchers } from "@/server/proxy";
import { MAX_REPLY_BYTES } from "./backend";

/**
 * The `fetch` that the AI SDK posts with. Node's own costs more CPU, gives up after five minutes whatever our
 * deadline is, ignores proxy settings, and would carry a key along a redirect.
 */
export function createFetch(variables: Variables): typeof fetch {
  const dispatcherFor = dispatchers(variables, {
    headersTimeout: 0,
    bodyTimeout: 0,
    maxResponseSize: MAX_REPLY_BYTES,
  });

  return async (url, init) => {
    const { statusCode, headers, body } = await request(String(url), {
      dispatcher: dispatcherFor(String(url)),
      method: "POST",
      headers: init?.headers as Record<string, string>,
      body: init?.body as string,
      signal: init?.signal,
    });
    return responseOf(statusCode, headers, await body.bytes());
  };
}

/** As much of a `Response` as the AI SDK reads, by either of its ways. A real one, with its web stream, costs as much as the request. */
function responseOf(status: number, headers: IncomingHttpHeaders, bytes: Uint8Array): Response {
  const chunks = [bytes].values();
  const reader = { read: async () => chunks.next(), cancel: async () => {}, releaseLock() {} };
  return {
    status,
    statusText: STATUS_CODES[status] ?? "",
    ok: status >= 200 && status < 300,
    headers: new Map(Object.entries(headers).map(([name, value]) => [name, String(value)])),
    body: { getReader: () => reader, cancel: reader.cancel },
    text: async () => new TextDecoder().decode(bytes),
  } as unknown as Response;
}
