import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import type { Connection } from "@/local/connection";
import type { RequestErrorBody } from "@/server/protocol/request-error";
import { isJsonObject, tryParseJson } from "@/server/protocol/text";
import { agentFor, httpModule, type WhileConnecting } from "./agents";
import { CountersignError, WrongServer } from "./error";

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
 * Every call to a server goes through here. Not fetch, which cannot have a server prove itself on each
 * connection. This follows no redirect, so a key stays where it was sent.
 * The time limit runs until `read` is done.
 */
export function exchange<Answer>(
  server: Connection,
  { path, body, limitMs, onSent, signal, ...options }: Request,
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
      { ...options, ...watch, agent: agentFor(server) },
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
      if (cause instanceof WrongServer) throw cause;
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

/** One attempt. Whatever goes wrong comes out as a CountersignError. */
export async function requestJson(server: Connection, request: Request): Promise<unknown> {
  const { response, answer } = await exchange(server, request, async (response) => ({
    response,
    answer: await readJson(response),
  }));
  const status = response.statusCode;
  if (status === 200 && isJsonObject(answer)) return answer;

  const isRefusal =
    isJsonObject(answer) && typeof answer.code === "string" && typeof answer.message === "string";
  const message = `${server.url} answered with HTTP ${status}, and not as Countersign does. Check the address.`;
  throw new CountersignError({
    ...(isRefusal ? (answer as RequestErrorBody) : { code: "bad_response", message }),
    status,
    retryAfterSeconds: Number(response.headers["retry-after"]) || 0,
  });
}
