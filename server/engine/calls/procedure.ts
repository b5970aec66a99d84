import { createHash } from "node:crypto";
import { initTRPC } from "@trpc/server";
import { TRPC_ERROR_CODES_BY_KEY } from "@trpc/server/rpc";
import type { App } from "@/server/engine/app";
import { loggingWith } from "@/server/log";
import type { Role } from "@/server/protocol/actor";
import { ERROR_STATUS, forbid, RequestError } from "@/server/protocol/request-error";
import type { Route } from "@/server/protocol/routes";
import { canonicalJson, isJsonObject } from "@/server/protocol/text";
import type { Caller, Ctx } from "./caller";
import { requestErrorOf, TRPC_CODES } from "./errors";
import { withKeyLimit } from "./key-limit";

export type RequestContext = {
  app: App;
  caller: Caller | null;
  idempotencyKey: string | undefined;
  requestId?: string;
  /** Where a call over HTTP comes from. */
  address?(): string;
};

/** Who may call. `role` is what a person needs in the project that the call touches. */
export type Rule = { callers: readonly Caller["kind"][]; role: Role } | "public";

export type Meta = {
  rule?: Rule;
  /** "GET /runs/{id}": the procedure's place under /api/v1. */
  rest?: Route;
  summary?: string;
};

export const rest = (route: Route, summary: string): Meta => ({ rest: route, summary });

const t = initTRPC
  .context<RequestContext>()
  .meta<Meta>()
  .create({
    isDev: false,
    sse: { ping: { enabled: true, intervalMs: 15_000 }, client: { reconnectAfterInactivityMs: 40_000 } },
    errorFormatter({ shape, error, ctx, path }) {
      const refusal = loggingWith({ request_id: ctx?.requestId, call: path }, () =>
        requestErrorOf(error),
      ).toJSON();
      // To tRPC, a refusal is an error of the server.
      const [code, httpStatus] =
        error.cause instanceof RequestError
          ? [TRPC_CODES[refusal.code], ERROR_STATUS[refusal.code]]
          : [shape.data.code, shape.data.httpStatus];
      const data = { ...shape.data, code, httpStatus, refusal };
      return { code: TRPC_ERROR_CODES_BY_KEY[code], message: refusal.message, data };
    },
  });

export const router = t.router;

export const publicProcedure = t.procedure.meta({ rule: "public" });

export function noCredential(): RequestError {
  return new RequestError(
    "unauthorized",
    "Send an agent's key as `Authorization: Bearer KEY`, or sign in as a person.",
  );
}

const WRONG_KIND: Record<Caller["kind"], string> = {
  person: "This call is an agent's. Send it with an agent's key.",
  key: "Only a person can do this, and no agent's credential stands in for one. Escalate to ask for a person.",
  token: "A trace's token cannot do this. Use the project's key, or ask a person.",
  link: "This link only reads one run. Sign in to do more.",
};

export function procedureFor<const Kinds extends readonly Caller["kind"][]>(callers: Kinds, role: Role) {
  return t.procedure
    .meta({ rule: { callers, role } })
    .use(async ({ ctx, next, path, type, getRawInput, signal }) => {
      const { app, caller, idempotencyKey } = ctx;
      if (!caller) throw noCredential();
      if (!callers.includes(caller.kind)) forbid(WRONG_KIND[caller.kind]);
      const idempotency =
        type === "mutation" && idempotencyKey
          ? idempotencyOf(caller, idempotencyKey, path, await getRawInput())
          : null;
      const known = { app, caller, role, idempotency, signal } as Ctx<
        Extract<Caller, { kind: Kinds[number] }>
      >;
      const call = () => next({ ctx: known });
      return caller.kind === "person" ? call() : withKeyLimit(app, caller.id, call);
    });
}

function idempotencyOf(caller: Caller, key: string, path: string, input: unknown): Ctx["idempotency"] {
  const digest = (...parts: unknown[]) => createHash("sha256").update(canonicalJson(parts)).digest();
  const credential = caller.kind === "token" ? [caller.id, caller.run_id, caller.trace] : caller.id;
  // How long a retry waits is not part of what it asks for.
  const request = isJsonObject(input) ? { ...input, wait: undefined, until: undefined } : input;
  return { id: digest(credential, key), request_hash: digest(path, request) };
}

export const reader = procedureFor(["person", "key", "token", "link"], "viewer");
export const projectReader = procedureFor(["person", "key"], "viewer");
export const author = procedureFor(["person", "key", "token"], "reviewer");
export const agent = procedureFor(["key", "token"], "reviewer");
export const viewer = procedureFor(["person"], "viewer");
export const reviewer = procedureFor(["person"], "reviewer");
export const admin = procedureFor(["person"], "admin");
