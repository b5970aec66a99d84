import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { nodeHTTPRequestHandler } from "@trpc/server/adapters/node-http";
import { VERSION } from "@/local/build";
import type { App } from "@/server/engine/app";
import { noCredential, type RequestContext } from "@/server/engine/calls/procedure";
import { isSameSecret } from "@/server/engine/secrets";
import { createAuth } from "@/server/features/accounts/sign-in";
import { healthOf } from "@/server/features/system/health";
import { RequestError } from "@/server/protocol/request-error";
import { COMMAND_PATH, VERSION_HEADER } from "@/server/protocol/versions";
import { serveAuth } from "./http/auth-routes";
import { addressOf } from "./http/client-address";
import { identify } from "./http/identify";
import { originGuard } from "./http/origin";
import { type PageHandler, servePage } from "./http/pages";
import { PUBLIC_BYTES, readJson } from "./http/read-json";
import { noteSender, REQUEST_ID, whenGone } from "./http/requests";
import { requireFit } from "./http/require-fit";
import { sendError, sendJson } from "./http/respond";
import { smallCommandDownload } from "./http/small-command";
import { openApiDocument } from "./openapi";
import { callRest, isPublicCall } from "./rest";
import { appRouter } from "./router";

export type HandlerParts = { app: App; pages: PageHandler; runDueJobs(): Promise<number> };

/** Answers /api itself, at a fraction of a Next.js route's cost, and hands the rest to the pages. */
export function createHandler({ app, pages, runDueJobs }: HandlerParts): RequestListener {
  const auth = createAuth(app);
  const guard = originGuard(app);
  const serveCommand = smallCommandDownload();
  let openApi: unknown;

  async function contextOf(request: IncomingMessage): Promise<RequestContext> {
    const { headers } = request;
    const caller = await identify(app, auth, headers);
    noteSender(request, caller?.id);
    return {
      app,
      caller,
      idempotencyKey: headers["idempotency-key"]?.toString(),
      requestId: headers[REQUEST_ID]?.toString(),
      address: () => addressOf({ app, request }),
    };
  }

  async function serveTrpc(request: IncomingMessage, response: ServerResponse, path: string) {
    const ctx = await contextOf(request);
    const body =
      request.method === "POST" ? await readJson(request, ctx.caller ? undefined : PUBLIC_BYTES) : undefined;
    const req = request.method === "POST" ? Object.assign(request, { body }) : request;
    response.setHeader("cache-control", "no-store");
    await nodeHTTPRequestHandler({ req, res: response, path, router: appRouter, createContext: () => ctx });
  }

  async function serveJobs({ method, headers }: IncomingMessage, response: ServerResponse) {
    const token = app.env.COUNTERSIGN_JOBS_TOKEN;
    if (method !== "POST" || !token || !isSameSecret(headers.authorization ?? "", `Bearer ${token}`)) {
      throw new RequestError(
        "unauthorized",
        "POST here with `Authorization: Bearer` and the value of COUNTERSIGN_JOBS_TOKEN.",
      );
    }
    sendJson(response, 200, { ran: await runDueJobs() });
  }

  async function route(request: IncomingMessage, response: ServerResponse) {
    response.setHeader("x-content-type-options", "nosniff").setHeader(VERSION_HEADER, VERSION);
    if (!request.url?.startsWith("/"))
      throw new RequestError("bad_input", "The request's path must start with a slash.");
    const url = new URL(`http://server${request.url}`);
    const path = url.pathname;
    if (path.startsWith("/api/")) requireFit(request, app.url);
    if (path === "/api/health") {
      const healthy = await healthOf(app);
      return sendJson(response, healthy ? 200 : 503, { status: healthy ? "ok" : "database_unavailable" });
    }

    guard(request);
    if (path === COMMAND_PATH) return serveCommand(request, response);
    if (!path.startsWith("/api/")) {
      return servePage(pages, { request, response, url }, () => identify(app, auth, request.headers));
    }
    if (path.startsWith("/api/trpc/")) return serveTrpc(request, response, path.slice("/api/trpc/".length));
    if (path.startsWith("/api/auth/")) return serveAuth(app, auth, request, response, url);
    if (path === "/api/jobs/run") return serveJobs(request, response);

    const ctx = await contextOf(request);
    if (!ctx.caller && !isPublicCall(request, url)) throw noCredential();
    if (path === "/api/v1/openapi.json") {
      openApi ??= openApiDocument(app.url);
      return sendJson(response, 200, openApi);
    }
    if (path === "/api/mcp") {
      // Loading the SDK would add a tenth of a second to every start.
      const { serveMcp } = await import("./mcp");
      return serveMcp(ctx, request, response, whenGone(request));
    }
    sendJson(response, 200, await callRest(ctx, request, url, whenGone(request)));
  }

  return (request, response) => {
    route(request, response).catch((error) => sendError(response, error));
  };
}
