import { once } from "node:events";
import { createServer, type RequestListener, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { finishPurges } from "@/server/features/records/purge";
import { untilQuiet } from "./db/pool";
import { type App, queuesOf } from "./engine/app";
import { retryHeldWork } from "./engine/jobs/outages";
import { Worker } from "./engine/jobs/worker";
import { KEY_PREFIX, secretInFile } from "./engine/secrets";
import { openStore, type Store } from "./engine/store/store";
import type { Env } from "./env";
import { FEATURES } from "./features";
import { prepareInstallation } from "./features/accounts/first-start";
import { warnAboutPlanner } from "./features/agents/feature";
import { serveOperator } from "./features/records/operator/socket";
import { log } from "./log";
import { createModels } from "./models";
import { RequestError } from "./protocol/request-error";
import { createHandler } from "./transport/handler";
import type { PageHandler } from "./transport/http/pages";
import { withProof } from "./transport/http/proof";
import { trackRequests } from "./transport/http/requests";
import { sendError } from "./transport/http/respond";

export type RunningServer = { app: App; port: number; firstAdminLink: string | null; stop(): Promise<void> };

const GRACE_MS = 1000;
const TIMEOUTS = {
  // Longer than a proxy's own idle time, so that it never sends into a connection that we have just closed.
  keepAliveTimeout: 75_000,
  // A large body holds its share of memory while it arrives.
  requestTimeout: 120_000,
};
const notYet: RequestListener = (_, response) =>
  sendError(response, new RequestError("unavailable", "The server is starting. Try again in a moment."));

/** The database, then the port, the API and the jobs. The pages are left to the caller, since tests need none. */
export async function startServer(
  env: Env,
  createPages: (server: Server) => PageHandler,
): Promise<RunningServer> {
  const models = createModels(env);
  const store = await openStore({ url: env.DATABASE_URL, folder: env.folder }, queuesOf(FEATURES));
  const starting = withProof(env, notYet);
  const server = createServer(TIMEOUTS, starting);
  const stopOperator = await operatorSocket(env, store);
  try {
    // Before the port opens, so that this server can prove itself from its first answer on.
    secretInFile(env.folder.agentKey, KEY_PREFIX);
    const port = await listen(server, env);
    const worker = new Worker(() => app, FEATURES);
    const secret = env.COUNTERSIGN_SECRET ?? secretInFile(env.folder.secret);
    const app: App = {
      ...store,
      env,
      url: env.COUNTERSIGN_URL ?? ownAddress(env, port),
      secret,
      models,
      slots: worker,
      features: FEATURES,
    };
    const firstAdminLink = await prepareInstallation(app);
    await finishPurges(app.db.prisma);
    warnAboutPlanner(app);
    const pages = createPages(server);
    const handler = withProof(env, createHandler({ app, pages, runDueJobs: () => worker.runDue() }));
    server.off("request", starting).on("request", trackRequests(handler)).on("request", streamEnder(app));
    worker.start();
    // A restart is how a bad key or model name gets fixed.
    await retryHeldWork(app);

    async function stop() {
      const closed = once(server.close(), "close");
      // Waiting agents and open pages reconnect by themselves.
      const cutOff = setTimeout(() => server.closeAllConnections(), GRACE_MS);
      // If the database is down, the jobs' missing heartbeats hand them back.
      const handedBack = worker.stop().catch((error) => log.warn({ err: error }, "Could not hand jobs back"));
      await Promise.all([closed, handedBack]);
      clearTimeout(cutOff);
      stopOperator();
      await untilQuiet(store.db.pool, GRACE_MS);
      await store.close();
    }
    return { app, port, firstAdminLink, stop };
  } catch (error) {
    server.close();
    stopOperator();
    await store.close();
    throw error;
  }
}

/** With DATABASE_URL the operator's commands connect by themselves. A folder may also be unable to hold a socket. */
async function operatorSocket({ folder }: Env, { db, changes }: Store): Promise<() => void> {
  if (db.kind === "server") return () => {};
  return serveOperator(folder, db, changes).catch((error) => {
    log.warn({ err: error }, "Backup, verify, export and import will need this server to be stopped");
    return () => {};
  });
}

/** After a change may have gone unannounced, cuts the pages' streams. A page then reconnects and reads everything again. */
function streamEnder({ changes }: App): RequestListener {
  const streams = new Set<ServerResponse>();
  changes.onSignal("missed", () => {
    for (const stream of streams) stream.destroy();
  });
  return ({ headers, url }, response) => {
    if (headers.accept !== "text/event-stream" || !url?.startsWith("/api/trpc/")) return;
    streams.add(response);
    response.once("close", () => streams.delete(response));
  };
}

async function listen(server: Server, { PORT, HOST }: Env): Promise<number> {
  await once(server.listen({ port: PORT, host: HOST, backlog: 4096 }), "listening").catch((error) => {
    const advice = error.code === "EADDRINUSE" ? "Stop what is using it, or set PORT" : "Check HOST and PORT";
    throw new Error(`Cannot listen on ${HOST}:${PORT} (${error.code}). ${advice}.`);
  });
  return (server.address() as AddressInfo).port;
}

function ownAddress({ HOST }: Env, port: number): string {
  const host = HOST === "0.0.0.0" || HOST === "::" ? "127.0.0.1" : HOST;
  return new URL(`http://${host.includes(":") ? `[${host}]` : host}:${port}`).origin;
}
