import { refusalOf } from "@/server/api/errors";
import { appRouter } from "@/server/api/router";
import type { App, Caller } from "@/server/services/context";

/** The public procedures, with this caller's rights and no more. */
export function apiFor(app: App, caller: Caller) {
  return appRouter.createCaller({ app, caller, idempotencyKey: undefined });
}

export type Api = ReturnType<typeof apiFor>;
export type Cast = { agent: Api; adam: Api };

/** The visitor may get there first, so a refusal only means looking again. `refusalOf` logs any other fault. */
export function lookAgain(error: unknown): null {
  refusalOf(error);
  return null;
}
