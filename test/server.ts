import { readEnv } from "@/server/env";
import { log } from "@/server/log";
import { startServer } from "@/server/start";
import { type DatabaseKind, freshDatabase } from "./databases";

export const ADMIN = { email: "admin@example.com", password: "correct horse battery" };
export const KEY = "test-key-0123456789abcdef0123456789abcdef";
export const UNATTENDED = {
  COUNTERSIGN_ADMIN_EMAIL: ADMIN.email,
  COUNTERSIGN_ADMIN_PASSWORD: ADMIN.password,
  COUNTERSIGN_KEY: KEY,
};

// biome-ignore lint/suspicious/noExplicitAny: tests read answers freely
export type Json = any;

/** Calls /api/v1 with one credential. `get` and `post` throw unless the answer is 200; `send` never does. */
export function restCaller(url: string, headers: Record<string, string>) {
  async function send(method: string, path: string, body?: unknown, extra: Record<string, string> = {}) {
    const response = await fetch(url + (path.startsWith("/api/") ? path : `/api/v1${path}`), {
      method,
      headers: { "content-type": "application/json", ...headers, ...extra },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
    return { status: response.status, body: (await response.json()) as Json };
  }
  async function expectOk(...call: Parameters<typeof send>): Promise<Json> {
    const { status, body } = await send(...call);
    if (status !== 200) throw new Error(`${call[0]} ${call[1]} answered ${status}: ${JSON.stringify(body)}`);
    return body;
  }
  return {
    headers,
    send,
    get: (path: string) => expectOk("GET", path),
    post: (path: string, body: unknown = {}, extra?: Record<string, string>) =>
      expectOk("POST", path, body, extra),
  };
}

export type RestCaller = ReturnType<typeof restCaller>;

export function bearer(url: string, secret: string): RestCaller {
  return restCaller(url, { authorization: `Bearer ${secret}` });
}

export async function signIn(url: string, person = ADMIN): Promise<RestCaller> {
  const response = await fetch(`${url}/api/auth/sign-in/email`, {
    method: "POST",
    body: JSON.stringify(person),
  });
  if (!response.ok) throw new Error(`Signing in answered ${response.status}: ${await response.text()}`);
  const cookies = response.headers.getSetCookie().map((cookie) => cookie.split(";")[0]);
  return restCaller(url, { cookie: cookies.join("; ") });
}

/** The real server in this process, without pages, on a database that is there already. */
export function startBareServer(variables: Record<string, string>) {
  log.level = process.env.COUNTERSIGN_LOG ?? "error";
  const env = readEnv({ PATH: process.env.PATH, PORT: "0", ...variables });
  return startServer(env, () => async (_, response) => void response.end("page"));
}

/** The same on a fresh database, with an agent's key and a signed-in admin. */
export async function startTestServer(variables: Record<string, string> = {}, kind: DatabaseKind = "server") {
  const database = await freshDatabase(kind);
  const settings = { ...database.variables, ...UNATTENDED, ...variables };
  let server = await startBareServer(settings);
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
    /** A person's decision on the run as it was read. */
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
      server = await startBareServer({ ...settings, PORT: String(server.port), ...changed });
    },
    async stop() {
      await server.stop();
      await database.remove();
    },
  };
}

export type TestServer = Awaited<ReturnType<typeof startTestServer>>;
