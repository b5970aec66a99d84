import { startIfDown } from "@/cli/start-if-down";
import { requestJson } from "@/client/http";
import { createTransport } from "@/client/transport";
import { type Connection, connectionOf } from "@/local/connection";
import type { Login } from "@/local/login";
import type { ServerStatus } from "@/server/features/system/wire";
import type { LoginOutcome, StartedLogin, StartLoginInput } from "@/server/features/team/wire";
import { ROUTES, type Route, requestFor } from "@/server/protocol/routes";

const ANSWER_MS = 15_000;

/** This machine's own server is started if need be, and may then have another port. */
export async function serverOf(login: Login): Promise<Connection> {
  await startIfDown(createTransport({}, () => connectionOf(login)));
  return connectionOf(login);
}

/** One attempt. The client's own calls would all send a key, and would let the environment choose it. */
function call<Answer>(server: Connection, route: Route, input?: object, key?: string) {
  return requestJson(server, {
    ...requestFor(route, {}),
    headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) },
    body: JSON.stringify(input),
    limitMs: ANSWER_MS,
  }) as Promise<Answer>;
}

export const startLogin = (server: Connection, input: StartLoginInput) =>
  call<StartedLogin>(server, ROUTES.devices.startLogin, input);

export const loginOutcome = (server: Connection, key_hash: string) =>
  call<LoginOutcome>(server, ROUTES.devices.loginOutcome, { key_hash });

export const statusOf = (server: Connection) =>
  call<ServerStatus>(server, ROUTES.system.status, undefined, server.key);

export const revokeKey = (server: Connection) => call(server, ROUTES.devices.logOut, {}, server.key);
