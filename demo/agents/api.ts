import type { App } from "@/server/engine/app";
import type { Caller } from "@/server/engine/calls/caller";
import { requestErrorOf } from "@/server/engine/calls/errors";
import { appRouter } from "@/server/transport/router";

/** The public procedures, with this caller's rights and no more. */
export function apiFor(app: App, caller: Caller) {
  return appRouter.createCaller({ app, caller, idempotencyKey: undefined });
}

export type Api = ReturnType<typeof apiFor>;
export type Callers = { agent: Api; adam: Api };

/** The visitor may have acted first, so the script tries again later. `requestErrorOf` logs any other fault. */
export function ignoreRefusal(error: unknown): null {
  requestErrorOf(error);
  return null;
}
