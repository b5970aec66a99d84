import type { IncomingMessage, ServerResponse } from "node:http";
import { fromNodeHeaders } from "better-auth/node";
import { Refusal } from "@/server/protocol/refusal";
import type { Auth } from "@/server/services/accounts/sign-in";
import type { App } from "@/server/services/context";
import { PUBLIC_BYTES, readJson } from "./read-json";

/** The only routes of better-auth that are served. */
const ROUTES = new Set(["POST /api/auth/sign-in/email", "POST /api/auth/sign-out"]);

export async function serveAuth(
  app: App,
  auth: Auth,
  request: IncomingMessage,
  response: ServerResponse,
  url: URL,
) {
  if (!ROUTES.has(`${request.method} ${url.pathname}`)) {
    throw new Refusal(
      "not_found",
      "Sign in with POST /api/auth/sign-in/email. Accounts are made by invitation.",
    );
  }
  const headers = fromNodeHeaders(request.headers);
  headers.set("content-type", "application/json");
  const body = JSON.stringify((await readJson(request, PUBLIC_BYTES)) ?? {});
  const answer = await auth.handler(new Request(app.url + url.pathname, { method: "POST", headers, body }));
  if (answer.ok) app.changes.signal("access");
  response.writeHead(answer.status, [...answer.headers].flat()).end(await answer.text());
}
