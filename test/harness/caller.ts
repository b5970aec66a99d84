import { Agent, type Dispatcher, request } from "undici";

export const ADMIN = { email: "admin@example.com", password: "correct horse battery" };
export const KEY = "test-key-0123456789abcdef0123456789abcdef";
/** The settings with which a new server makes that admin and that agent's key by itself. */
export const UNATTENDED = {
  COUNTERSIGN_ADMIN_EMAIL: ADMIN.email,
  COUNTERSIGN_ADMIN_PASSWORD: ADMIN.password,
  COUNTERSIGN_KEY: KEY,
};

// biome-ignore lint/suspicious/noExplicitAny: tests read answers freely
export type Json = any;
type Headers = Record<string, string>;

const sharedConnections = new Agent();

/**
 * Calls /api/v1 with one credential. `get` and `post` throw unless the answer is 200; `send` gives any status.
 * It avoids `fetch`, which would take processor time from the servers that the benchmark measures.
 */
export function restCaller(url: string, headers: Headers, connections: Dispatcher = sharedConnections) {
  async function send(method: string, path: string, body?: unknown, extra?: Headers) {
    const answer = await request(url + (path.startsWith("/api/") ? path : `/api/v1${path}`), {
      dispatcher: connections,
      method,
      headers: { "content-type": "application/json", ...headers, ...extra },
      body: JSON.stringify(body),
    });
    // MCP wraps its JSON in one server-sent event.
    const text = (await answer.body.text()).replace(/^event: message\ndata: /, "");
    return { status: answer.statusCode, body: JSON.parse(text) as Json };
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
    post: (path: string, body: unknown = {}, extra?: Headers) => expectOk("POST", path, body, extra),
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
