import { Pool } from "undici";
import type { Json } from "@/test/server";

/** A light caller, since the load shares the machine with what it measures. Anything but a 200 throws. */
export function caller(url: string, headers: Record<string, string> = {}) {
  const pool = new Pool(url, { keepAliveTimeout: 60_000 });
  const withType = { ...headers, "content-type": "application/json" };
  async function send(method: "GET" | "POST", path: string, body?: unknown): Promise<Json> {
    const answer = await pool.request({
      method,
      path: path.startsWith("/api/") ? path : `/api/v1${path}`,
      headers: withType,
      body: JSON.stringify(body),
    });
    const text = await answer.body.text();
    if (answer.statusCode !== 200)
      throw new Error(`${method} ${path} answered ${answer.statusCode}: ${text}`);
    // MCP answers with one server-sent event.
    return JSON.parse(text.replace(/^event: message\ndata: /, ""));
  }
  return {
    headers,
    get: (path: string) => send("GET", path),
    post: (path: string, body: unknown = {}) => send("POST", path, body),
    close: () => pool.destroy(),
  };
}

export type Caller = ReturnType<typeof caller>;
