import { randomBytes } from "node:crypto";
import { setMaxListeners } from "node:events";
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { log } from "@/server/log";

export const REQUEST_ID = "x-request-id";

const PROXY_ID = /^[\w.-]{8,64}$/;
const processName = randomBytes(4).toString("hex");
let served = 0;

type TrackedRequest = IncomingMessage & { response?: ServerResponse; sender?: string };

/** A person's or a key's id. A key's tokens count as the key. */
export function noteSender(request: TrackedRequest, id: string | undefined): void {
  request.sender = id;
}

export const senderOf = ({ sender = "" }: TrackedRequest) => sender;

/** Names every request, in its answer and in whatever is logged about it. A proxy's name for it is kept. */
export function trackRequests(listener: RequestListener): RequestListener {
  return (request: TrackedRequest, response) => {
    const given = request.headers[REQUEST_ID];
    const id =
      typeof given === "string" && PROXY_ID.test(given) ? given : `${processName}-${(++served).toString(36)}`;
    response.setHeader(REQUEST_ID, id);
    request.headers[REQUEST_ID] = id;
    request.response = response;
    if (log.isLevelEnabled("debug")) logWhenAnswered(id, request, response);
    listener(request, response);
  };
}

/** Other paths and all queries are left out, since a link's token may be there. */
export function describeRequest({ method, url = "" }: IncomingMessage): string {
  return `${method} ${/^\/api\/(v1|trpc)\/[\w.,-]{0,80}(\/[0-9a-f-]{36}\w{0,10}(\/[a-z]{1,20})?)?/.exec(url)?.[0] ?? "(other)"}`;
}

function logWhenAnswered(request_id: string, request: IncomingMessage, response: ServerResponse): void {
  const call = describeRequest(request);
  const started = performance.now();
  response.once("close", () => {
    const ms = Math.round(performance.now() - started);
    log.debug({ request_id, call, status: response.statusCode, ms }, "Answered");
  });
}

/** Calls `done` once the request is over, however it ends. It may be called twice. */
export function whenAnswered({ response, socket }: TrackedRequest, done: () => void): void {
  if (!response || response.closed || socket.destroyed) {
    done();
    return;
  }
  // An answer that is still queued behind another on its connection never closes.
  socket.once("close", done);
  response.once("close", () => {
    socket.off("close", done);
    done();
  });
}

const goneSignals = new WeakMap<Socket, AbortSignal>();

/** Aborted once the caller's connection has closed. Its requests share one, so remove what listens to it. */
export function whenGone({ socket }: IncomingMessage): AbortSignal {
  if (socket.destroyed) return AbortSignal.abort();
  const known = goneSignals.get(socket);
  if (known) return known;
  const gone = new AbortController();
  setMaxListeners(0, gone.signal);
  socket.once("close", () => gone.abort());
  goneSignals.set(socket, gone.signal);
  return gone.signal;
}
