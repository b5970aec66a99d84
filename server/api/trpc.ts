import { createHash } from "node:crypto";
import { initTRPC } from "@trpc/server";
import { TRPC_ERROR_CODES_BY_KEY } from "@trpc/server/rpc";
import { loggingWith } from "@/server/log";
import type { Role } from "@/server/protocol/actor";
import { REFUSAL_STATUS, Refusal } from "@/server/protocol/refusal";
import { canonicalJson, isJsonObject } from "@/server/protocol/text";
import type { App, Caller, Ctx } from "@/server/services/context";
import { inKeysTurn } from "@/server/services/key-turns";
import { refusalOf, TRPC_CODES } from "./errors";

export type RequestContext = {
  app: App;
  caller: Caller | null;
  idempotencyKey: string | undefined;
  requestId?: string;
};

/** Who may call. `role` is what a person needs in the project that the call touches. */
export type Rule = { callers: readonly Caller["kind"][]; role: Role } | "public";

export type Meta = {
  rule?: Rule;
  /** "GET /runs/{id}": the procedure's place under /api/v1. */
  rest?: `${"GET" | "POST"} /${string}`;
  summary?: string;
};

const t = initTRPC
  .context<RequestContext>()
  .meta<Meta>()
  .create({
    isDev: false,
    sse: { ping: { enabled: true, intervalMs: 15_000 }, client: { reconnectAfterInactivityMs: 40_000 } },
    errorFormatter({ shape, error, ctx, path }) {
      const refusal = loggingWith({ request_id: ctx?.requestId, call: path }, () =>
        refusalOf(error),
      ).toJSON();
      // To tRPC, a refusal is an error of the server.
      const [code, httpStatus] =
        error.cause instanceof Refusal
          ? [TRPC_CODES[refusal.code], REFUSAL_STATUS[refusal.code]]
          : [shape.data.code, shape.data.httpStatus];
      const data = { ...shape.data, code, httpStatus, refusal };
      return { code: TRPC_ERROR_CODES_BY_KEY[code], message: refusal.message, data };
    },
  });

export const router = t.router;

export const publicProcedure = t.procedure.meta({ rule: "public" });

export function noCredential(): Refusal {
  return new Refusal(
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
      if (!callers.includes(caller.kind)) throw new Refusal("forbidden", WRONG_KIND[caller.kind]);
      const attempt =
        type === "mutation" && idempotencyKey
          ? attemptOf(caller, idempotencyKey, path, await getRawInput())
          : null;
      const known = { app, caller, role, attempt, signal } as Ctx<Extract<Caller, { kind: Kinds[number] }>>;
      const call = () => next({ ctx: known });
      return caller.kind === "person" ? call() : inKeysTurn(app, caller.id, call);
    });
}

function attemptOf(caller: Caller, key: string, path: string, input: unknown): Ctx["attempt"] {
  const digest = (...parts: unknown[]) => createHash("sha256").update(canonicalJson(parts)).digest();
  const credential = caller.kind === "token" ? [caller.id, caller.run_id, caller.trace] : caller.id;
  // How long a retry waits is not part of what it asks for.
  const request = isJsonObject(input) ? { ...input, wait: undefined, until: undefined } : input;
  return { id: digest(credential, key), request_hash: digest(path, request) };
}

export const reader = procedureFor(["person", "key", "token", "link"], "viewer");
export const author = procedureFor(["person", "key", "token"], "reviewer");
export const agent = procedureFor(["key", "token"], "reviewer");
export const viewer = procedureFor(["person"], "viewer");
export const reviewer = procedureFor(["person"], "reviewer");
export const admin = procedureFor(["person"], "admin");
