import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { VERSION } from "@/local/build";
import type { Connection } from "@/local/connection";
import { ERROR_STATUS, type RequestErrorBody } from "@/server/protocol/request-error";
import { isJsonObject, tryParseJson } from "@/server/protocol/text";
import { isVersion, VERSION_HEADER } from "@/server/protocol/versions";
import { agentFor, httpModule, type WhileConnecting } from "./agents";
import { CountersignError, loginEnded, VersionMismatch } from "./error";

export const HEALTH_PATH = "/api/health";

/** Such an answer may be a proxy's, and the next may be better. */
export const isBusy = (status = 0) => status === 429 || status >= 500;

type Request = {
  method: string;
  /** With its query. */
  path: string;
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
  limitMs: number;
  onSent?: () => void;
};

/**
 * Not fetch, which cannot have a server prove itself on each connection. This follows no redirect, so a key stays
 * where it was sent. The time limit runs until `read` is done.
 */
function send<Answer>(
  server: Connection,
  { method, path, headers, body, limitMs, onSent, signal }: Request,
  read: (response: IncomingMessage) => Promise<Answer>,
): Promise<Answer> {
  let connecting: Socket | undefined;
  let timer: NodeJS.Timeout;
  let abort: () => void;
  const watch: WhileConnecting = {
    onConnecting(socket) {
      connecting = socket;
    },
  };
  return new Promise<Answer>((resolve, reject) => {
    signal?.throwIfAborted();
    const outgoing = httpModule(server.url).request(
      new URL(path, server.url),
      { method, headers: { ...headers, [VERSION_HEADER]: VERSION }, ...watch, agent: agentFor(server) },
      (response) => read(response).then(resolve, reject),
    );
    outgoing.on("error", reject).end(body, onSent);
    function cancel(cause: string) {
      const error = new Error(cause);
      if (!outgoing.socket) connecting?.destroy(error);
      outgoing.destroy(error);
    }
    abort = () => cancel("cancelled");
    signal?.addEventListener("abort", abort);
    // A timer of our own: on Node 20, a time-out inside AbortSignal.any is lost to garbage collection.
    timer = setTimeout(cancel, limitMs, "no answer in time");
  })
    .catch((cause: NodeJS.ErrnoException) => {
      if (cause instanceof CountersignError) throw cause;
      const message = `Cannot reach Countersign at ${server.url} (${cause.code ?? cause.message}).`;
      throw new CountersignError({ code: "unreachable", message }, { cause });
    })
    .finally(() => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    });
}

/** Undefined where the body is not JSON. */
export async function readJson(response: IncomingMessage): Promise<unknown> {
  return tryParseJson((await response.setEncoding("utf8").toArray()).join(""));
}

function refusalIn(server: Connection, response: IncomingMessage, answer: unknown): CountersignError {
  const status = response.statusCode;
  const isRefusal =
    isJsonObject(answer) && typeof answer.code === "string" && typeof answer.message === "string";
  const message = `${server.url} answered with HTTP ${status}, and not as Countersign does. Check the address.`;
  return new CountersignError({
    ...(isRefusal ? (answer as RequestErrorBody) : { code: "bad_response", message }),
    ...(isRefusal && status === 401 && server.personal && { message: loginEnded(server.url) }),
    status,
    retryAfterSeconds: Number(response.headers["retry-after"]) || 0,
  });
}

const withJson = async (response: IncomingMessage) => ({ response, answer: await readJson(response) });

/** The version that each address last answered with. */
const versions = new Map<string, string>();

export const versionAt = (url: string) => versions.get(url);

/** False where the answer names no version. Throws where the server refuses ours. */
function noteVersion(server: Connection, response: IncomingMessage): boolean {
  const version = response.headers[VERSION_HEADER];
  if (!isVersion(version)) {
    versions.delete(server.url);
    return false;
  }
  versions.set(server.url, version);
  if (response.statusCode !== ERROR_STATUS.version_mismatch) return true;
  response.resume();
  throw new VersionMismatch(server, version);
}

/** Tells a server from before versions were sent from a proxy's error page, or another program. */
async function askVersion(server: Connection, { signal, limitMs }: Request): Promise<void> {
  const health = { method: "GET", path: HEALTH_PATH, headers: {}, signal, limitMs };
  const { response, answer } = await send(server, health, withJson);
  if (noteVersion(server, response)) return;
  if (isJsonObject(answer) && answer.status === "ok") throw new VersionMismatch(server);
  if (isBusy(response.statusCode)) throw refusalIn(server, response, answer);
}

/** Every call to a server goes through here, and fails where the two versions do not fit. */
export async function exchange<Answer>(
  server: Connection,
  request: Request,
  read: (response: IncomingMessage) => Promise<Answer>,
): Promise<Answer> {
  const endsAt = Date.now() + request.limitMs;
  // A server that knows no versions would carry out a write, so it is found out first.
  const isRead = request.method === "GET";
  if (!isRead && !versions.has(server.url)) await askVersion(server, request);
  return send(server, { ...request, limitMs: Math.max(0, endsAt - Date.now()) }, async (response) => {
    if (!noteVersion(server, response) && isRead && !isBusy(response.statusCode)) {
      await askVersion(server, request).catch((error) => {
        response.resume();
        throw error;
      });
    }
    return read(response);
  });
}

/** One attempt. Whatever goes wrong comes out as a CountersignError. */
export async function requestJson(server: Connection, request: Request): Promise<unknown> {
  const { response, answer } = await exchange(server, request, withJson);
  if (response.statusCode === 200 && isJsonObject(answer)) return answer;
  throw refusalIn(server, response, answer);
}
