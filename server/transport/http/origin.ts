import type { IncomingMessage } from "node:http";
import type { App } from "@/server/engine/app";
import { forbid } from "@/server/protocol/request-error";

const LOOPBACK = /^(localhost|127(\.\d+){3}|::1|\[::1\])(:\d+)?$/i;

/** Keeps other sites out: by Host against DNS rebinding, and by Origin against calls made with our cookie. */
export function originGuard({ env, url }: App): (request: IncomingMessage) => void {
  const ownHost = new URL(url).host;
  const onLoopback = LOOPBACK.test(env.HOST);
  return ({ method, headers: { host = "", origin, "sec-fetch-site": site } }) => {
    if (onLoopback && host !== ownHost && !LOOPBACK.test(host))
      forbid("This server does not answer to that host name. Set COUNTERSIGN_URL to its address.");
    if (method === "GET" || method === "HEAD") return;
    // Browsers always say where a write comes from. Scripts say nothing, and hold their own credential.
    const foreign = origin
      ? origin !== url && origin !== `http://${host}` && origin !== `https://${host}`
      : site !== undefined && site !== "same-origin";
    if (foreign) forbid("Calls from another site's pages are refused. Use this server's own pages.");
  };
}
