import { requestJson } from "@/client/http";
import type { Connection } from "@/local/connection";
import type { ServerStatus } from "@/server/features/system/wire";
import type { LoginOutcome, StartedLogin, StartLoginInput } from "@/server/features/team/wire";
import { ROUTES, type Route, requestFor } from "@/server/protocol/routes";

const ANSWER_MS = 15_000;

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
