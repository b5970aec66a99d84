import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import pRetry from "p-retry";
import { HAS_SERVER } from "@/local/build";
import { type Connection, findConnection, parseAddress } from "@/local/connection";
import { type Route, requestFor } from "@/server/protocol/routes";
import { CountersignError } from "./error";
import { HEALTH_PATH, isBusy, requestJson } from "./http";

export type CallOptions = {
  /** How long to keep trying while the server is down or busy. The default is 30. */
  retrySeconds?: number;
  /** How long one attempt may take, on top of its `wait`. The default is 30. */
  answerSeconds?: number;
  /** The time, as from Date.now(), at which the call fails whatever its other limits. */
  deadline?: number;
  /** Made up for each call unless you give one that outlives your process. */
  idempotencyKey?: string;
  signal?: AbortSignal;
  /** Called when an attempt has left, and the wait for its answer begins. */
  onSent?: () => void;
  onRetry?: (error: CountersignError) => void;
};

export type ClientOptions = Omit<CallOptions, "idempotencyKey" | "deadline"> & {
  /** The default is COUNTERSIGN_URL, else the server of `countersign login`, else this machine's. */
  url?: string;
  /** The default is COUNTERSIGN_KEY, else the key that this machine has saved for that server. */
  key?: string;
};

type Fields = Record<string, unknown>;

export function mayHeal({ code, status }: CountersignError): boolean {
  return code === "unreachable" || isBusy(status);
}

const NO_SERVER = HAS_SERVER
  ? "No server has run on this machine yet. Start one with `countersign serve`, join one with `countersign login URL`, or set COUNTERSIGN_URL and COUNTERSIGN_KEY."
  : "No server is set. Run `countersign login URL` with your server's address, or set COUNTERSIGN_URL and COUNTERSIGN_KEY.";

export function requireKey({ url, key, local }: Connection): string {
  if (key) return key;
  const message = local
    ? NO_SERVER
    : `Set COUNTERSIGN_KEY to an agent key for ${url}, or run \`countersign login ${url}\`. A saved key goes only to its own server.`;
  throw new CountersignError({ code: "no_key", message });
}

/** With `chosen`, that says where to call, in place of the options and the environment. */
export function createTransport({ url, key, ...defaults }: ClientOptions, chosen?: () => Connection) {
  // Looked up for every attempt: a local server may come back on another port.
  function connection(): Connection {
    if (chosen) return chosen();
    if (url && key) return { url: parseAddress(url).origin, key, local: false };
    return findConnection({
      ...process.env,
      ...(url && { COUNTERSIGN_URL: url }),
      ...(key && { COUNTERSIGN_KEY: key }),
    });
  }

  async function send<Answer>({ method, path, fields }: ReturnType<typeof requestFor>, given?: CallOptions) {
    const {
      retrySeconds = 30,
      answerSeconds = 30,
      deadline = Infinity,
      idempotencyKey,
      signal,
      onSent,
      onRetry,
    } = { ...defaults, ...given };
    const body = method === "POST" ? JSON.stringify(fields) : undefined;
    const query = Object.entries(body ? {} : fields).flatMap(([name, value]) =>
      value == null ? [] : [[name, String(value)]],
    );
    const posting = body && {
      "content-type": "application/json",
      "idempotency-key": idempotencyKey ?? randomUUID(),
    };
    const attemptMs = (answerSeconds + Number(fields.wait ?? 0)) * 1000;
    let giveUpAt: number | undefined;

    function attempt() {
      const server = connection();
      return requestJson(server, {
        method,
        path: query.length > 0 ? `${path}?${new URLSearchParams(query)}` : path,
        body,
        headers: {
          ...posting,
          ...(path !== HEALTH_PATH && { authorization: `Bearer ${requireKey(server)}` }),
        },
        signal,
        onSent,
        limitMs: Math.max(0, Math.min(attemptMs, deadline - Date.now())),
      }) as Promise<Answer>;
    }

    async function shouldRetry({ error }: { error: Error }) {
      signal?.throwIfAborted();
      if (!(error instanceof CountersignError && mayHeal(error))) return false;
      // Counted from the first failure, so that a long poll which is cut off late still gets its retries.
      giveUpAt ??= Math.min(deadline, Date.now() + retrySeconds * 1000);
      const pauseMs = error.retryAfterSeconds * 1000;
      if (Date.now() + pauseMs >= giveUpAt) return false;
      onRetry?.(error);
      await sleep(pauseMs, undefined, { signal });
      return true;
    }

    return pRetry(attempt, {
      retries: Infinity,
      minTimeout: 50,
      maxTimeout: 1000,
      randomize: true,
      signal,
      shouldRetry,
    });
  }

  return {
    connection,
    call: <Answer>(route: Route, input: Fields, options?: CallOptions) =>
      send<Answer>(requestFor(route, input), options),
    health: (options?: CallOptions) =>
      send<Fields>({ method: "GET", path: HEALTH_PATH, fields: {} }, options),
  };
}

export type Transport = ReturnType<typeof createTransport>;
