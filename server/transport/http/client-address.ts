import type { IncomingMessage } from "node:http";
import { getIP } from "better-auth/api";
import type { App } from "@/server/engine/app";

type Call = { app: App; request: IncomingMessage };

/** The last value is the proxy's own. Any before it came from the client. */
export function forwarded({ app, request }: Call, what: "for" | "proto"): string | undefined {
  if (!app.env.COUNTERSIGN_TRUST_PROXY) return undefined;
  return request.headers[`x-forwarded-${what}`]?.toString().split(",").at(-1)?.trim();
}

/** An IPv6 address stands for its /64, which is what one client holds. */
export function addressOf(call: Call): string {
  const address = forwarded(call, "for") || call.request.socket.remoteAddress || "";
  return getIP(new Headers({ "x-forwarded-for": address }), {}) ?? "an unknown address";
}
