import { EnvHttpProxyAgent, request } from "undici";
import type { Variables } from "@/local/data-folder";
import { MAX_REPLY_BYTES } from "./backend";

/**
 * The `fetch` that the AI SDK posts with. Node's own costs more CPU, gives up after five minutes whatever our
 * deadline is, ignores proxy settings, and would carry a key along a redirect.
 */
export function createFetch(variables: Variables): typeof fetch {
  const setting = (name: string) => variables[name.toLowerCase()] ?? variables[name] ?? "";
  const noProxy = setting("NO_PROXY");
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: setting("HTTP_PROXY"),
    httpsProxy: setting("HTTPS_PROXY"),
    noProxy: noProxy === "*" ? noProxy : `localhost,127.0.0.1,[::1],${noProxy}`,
    headersTimeout: 0,
    bodyTimeout: 0,
    maxResponseSize: MAX_REPLY_BYTES,
  });

  return async (url, init) => {
    const { statusCode, headers, body } = await request(String(url), {
      dispatcher,
      method: "POST",
      headers: init?.headers as Record<string, string>,
      body: init?.body as string,
      signal: init?.signal,
    });
    const bytes = await body.arrayBuffer();
    return new Response(bytes.byteLength > 0 ? bytes : null, {
      status: statusCode,
      headers: headers as Record<string, string>,
    });
  };
}
