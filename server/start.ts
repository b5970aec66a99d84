import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createHandler } from "./api/handler";
import type { PageHandler } from "./api/http/pages";
import { sendRefusal } from "./api/http/respond";
import type { Env } from "./env";
import { Worker } from "./jobs/worker";
import { createModels } from "./models";
import { Refusal } from "./protocol/refusal";
import { prepareInstallation } from "./services/accounts/first-start";
import { secretInFile } from "./services/accounts/secrets";
import { retryHeldWork } from "./services/ask-model";
import type { App } from "./services/context";
import { openStore } from "./store/store";

export type RunningServer = { app: App; port: number; firstAdminLink: string | null; stop(): Promise<void> };

const GRACE_MS = 1000;
const starting: RequestListener = (_, response) =>
  sendRefusal(response, new Refusal("unavailable", "The server is starting. Try again in a moment."));

/** The database, then the port, the API and the jobs. The pages are left to the caller, since tests need none. */
export async function startServer(
  env: Env,
  createPages: (server: Server) => PageHandler,
): Promise<RunningServer> {
  const models = createModels(env);
  const store = await openStore({ url: env.DATABASE_URL, folder: env.folder });
  // Longer than a proxy's own idle time, so that it never sends into a connection that we have just closed.
  const server = createServer({ keepAliveTimeout: 75_000 }, starting);
  try {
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
    };
    const firstAdminLink = await prepareInstallation(app);
    const pages = createPages(server);
    server
      .off("request", starting)
      .on("request", createHandler({ app, pages, runDueJobs: () => worker.runDue() }));
    worker.start();
    // A restart is how a bad key or model name gets fixed.
    await retryHeldWork(app);

    async function stop() {
      const closed = once(server.close(), "close");
      // Waiting agents and open pages reconnect by themselves.
      const cutOff = setTimeout(() => server.closeAllConnections(), GRACE_MS);
      await Promise.all([closed, worker.stop()]);
      clearTimeout(cutOff);
      await store.close();
    }
    return { app, port, firstAdminLink, stop };
  } catch (error) {
    server.close();
    await store.close();
    throw error;
  }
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
