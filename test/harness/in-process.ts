import { readEnv } from "@/server/env";
import { log } from "@/server/log";
import { startServer } from "@/server/start";
import { bearer, type Json, KEY, signIn, UNATTENDED } from "./caller";
import { type DatabaseKind, freshDatabase } from "./databases";

/** The real server in this process, without pages, on the database that `variables` lead to. */
export function startInProcess(variables: Record<string, string>) {
  log.level = process.env.COUNTERSIGN_LOG ?? "error";
  const env = readEnv({ PATH: process.env.PATH, PORT: "0", ...variables });
  return startServer(env, () => async (_, response) => void response.end("page"));
}

/** A server in this process on a fresh database, with an agent's key and a signed-in admin. */
export async function startTestServer(variables: Record<string, string> = {}, kind: DatabaseKind = "server") {
  const database = await freshDatabase(kind);
  const settings = { ...database.variables, ...UNATTENDED, ...variables };
  let server = await startInProcess(settings);
  const url = `http://127.0.0.1:${server.port}`;
  const admin = await signIn(url);
  return {
    url,
    settings,
    admin,
    agent: bearer(url, KEY),
    get app() {
      return server.app;
    },
    /** The admin decides on `run`, at the revision and version that it holds. */
    decide: (run: Json, decision: string, fields: object = {}) =>
      admin.post(`/runs/${run.id}/decisions`, {
        decision,
        revision: run.revision,
        version: run.version,
        ...fields,
      }),
    /** Replaces the default project's settings. */
    async configure(projectSettings: object) {
      await server.app.db.prisma.project.updateMany({ data: { settings: JSON.stringify(projectSettings) } });
      server.app.changes.signal("access");
    },
    async restart(changed: Record<string, string> = {}) {
      await server.stop();
      server = await startInProcess({ ...settings, PORT: String(server.port), ...changed });
    },
    async stop() {
      await server.stop();
      await database.remove();
    },
  };
}

export type TestServer = Awaited<ReturnType<typeof startTestServer>>;
