import { once } from "node:events";
import { createServer, type RequestListener, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { LRUCache } from "lru-cache";
import { refusalOf } from "./api/errors";
import { createHandler } from "./api/handler";
import type { PageHandler } from "./api/http/pages";
import { withProof } from "./api/http/proof";
import { trackRequests } from "./api/http/requests";
import { sendRefusal } from "./api/http/respond";
import { TOOLS } from "./api/mcp/tools";
import { OPERATIONS } from "./api/operations";
import type { Env } from "./env";
import { Worker } from "./jobs/worker";
import { log } from "./log";
import { createModels } from "./models";
import { Refusal } from "./protocol/refusal";
import { KEY_PREFIX, prepareInstallation } from "./services/accounts/first-start";
import { secretInFile } from "./services/accounts/secrets";
import { startAgents } from "./services/agents/client";
import type { App } from "./services/context";
import { retryHeldWork } from "./services/outages";
import { serveOperator } from "./store/operator/socket";
import { untilQuiet } from "./store/pool";
import { openStore, type Store } from "./store/store";

export type RunningServer = { app: App; port: number; firstAdminLink: string | null; stop(): Promise<void> };

const GRACE_MS = 1000;
const TIMEOUTS = {
  // Longer than a proxy's own idle time, so that it never sends into a connection that we have just closed.
  keepAliveTimeout: 75_000,
  // A large body holds its share of memory while it arrives.
  requestTimeout: 120_000,
};
const notYet: RequestListener = (_, response) =>
  sendRefusal(response, new Refusal("unavailable", "The server is starting. Try again in a moment."));

/** The database, then the port, the API and the jobs. The pages are left to the caller, since tests need none. */
export async function startServer(
  env: Env,
  createPages: (server: Server) => PageHandler,
): Promise<RunningServer> {
  const models = createModels(env);
  const store = await openStore({ url: env.DATABASE_URL, folder: env.folder });
  const starting = withProof(env, notYet);
  const server = createServer(TIMEOUTS, starting);
  const stopOperator = await operatorSocket(env, store);
  try {
    // Before the port opens, so that this server can prove itself from its first answer on.
    secretInFile(env.folder.agentKey, KEY_PREFIX);
    const port = await listen(server, env);
    const worker = new Worker(() => app);
    const secret = env.COUNTERSIGN_SECRET ?? secretInFile(env.folder.secret);
    const app: App = {
      ...store,
      env,
      url: env.COUNTERSIGN_URL ?? ownAddress(env, port),
      secret,
      models,
      slots: worker,
      latestReviews: new LRUCache({ max: 2000 }),
    };
    const firstAdminLink = await prepareInstallation(app);
    startAgents(app, { tools: TOOLS, operations: OPERATIONS, refusalOf });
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
