import { z } from "zod";
import type { Caller } from "@/server/engine/calls/caller";
import { requestErrorOf } from "@/server/engine/calls/errors";
import { operationsOf } from "@/server/engine/calls/operations";
import type { RequestContext } from "@/server/engine/calls/procedure";
import { sha256 } from "@/server/protocol/digest";
import { describeIssues, Id, issuesOf } from "@/server/protocol/fields";
import { traceId } from "@/server/protocol/ids";
import { badField, RequestError } from "@/server/protocol/request-error";
import { canonicalJson, type JsonObject } from "@/server/protocol/text";
import { agentRouter } from "./procedures";
import { publishedSchema, type Schema } from "./published-schema";
import { withoutNulls } from "./without-nulls";

type Procedures = ReturnType<typeof agentRouter.createCaller>;
type ProceduresOf<Group extends "runs" | "traces"> = {
  [Name in keyof Procedures[Group] as `${Group}.${Name & string}`]: Procedures[Group][Name];
};
type Calls = ProceduresOf<"runs"> & ProceduresOf<"traces">;
type Answer<Name extends keyof Calls> = Calls[Name] extends (input: never) => infer Result ? Result : never;

export type JsonSchema = JsonObject & { type: "object" };

export type Tool<Name = string, Args = unknown, Output = JsonObject> = {
  name: Name;
  description: string;
  /** Short, and free of references. Show it to the model, but leave the checking to `call`. */
  inputSchema: JsonSchema;
  readOnly: boolean;
  /** The credentials that its procedure admits. */
  callers: readonly Caller["kind"][];
  /** It is about the run itself, which only the root's token reaches. */
  onRun: boolean;
  /** Throws only a RequestError, whose message says what to do next. */
  call(ctx: RequestContext, args: Args, signal?: AbortSignal): Promise<Output>;
};

/** What a tool may do for its caller. */
export type ToolContext = {
  caller: Caller | null;
  /** With `once`, equal inputs are one call, unless the caller brought an idempotency key of its own. */
  call<Name extends keyof Calls>(name: Name, input: JsonObject, options?: { once: boolean }): Answer<Name>;
  /** The rounds that a new run of this caller gets unasked. */
  roundCap(): Promise<number>;
  /** The id given, else the token's own. */
  run(given: string | null | undefined): string;
  trace(given: string | null | undefined): string;
};

const BY_NAME = new Map(operationsOf(agentRouter).map((operation) => [operation.name, operation]));

export function operation(name: keyof Calls) {
  const found = BY_NAME.get(name);
  if (!found) throw new Error(`There is no procedure ${name}`);
  return found;
}

/** A token may leave out its own. */
export const RunId = Id.optional();
export const TraceId = Id.optional();

/** Clients give up after 60 seconds, and the call itself takes time too. */
export const LONGEST_WAIT = 45;

export const waitField = (byDefault: number) => z.number().min(0).default(byDefault);

export function fingerprint(value: unknown): string {
  return `auto-${sha256(canonicalJson(value)).slice(0, 24)}`;
}

function toolContext(ctx: RequestContext, signal: AbortSignal | undefined): ToolContext {
  const token = ctx.caller?.kind === "token" ? ctx.caller : undefined;
  const required = (field: string, id: string | undefined) => {
    if (id) return id;
    throw badField([field], `Give \`${field}\`: only a trace's token may leave it out.`);
  };
  return {
    caller: ctx.caller,
    async roundCap() {
      const { app, caller } = ctx;
      const project = caller?.kind === "key" ? await app.access.project(caller.project_id) : undefined;
      return project?.settings.max_review_rounds ?? app.env.AGENT_TEAM_MAX_REVIEW_ROUNDS;
    },
    run: (given) => required("run_id", given ?? token?.run_id),
    trace: (given) => required("trace_id", given ?? (token && traceId(token.run_id, token.trace))),
    call(name, { wait, ...input }, options) {
      const idempotencyKey = ctx.idempotencyKey ?? (options?.once ? fingerprint([name, input]) : undefined);
      const held = typeof wait === "number" && { wait: Math.min(wait, LONGEST_WAIT) };
      return operation(name).call({ ...ctx, idempotencyKey }, { ...input, ...held }, signal) as never;
    },
  };
}

export function defineTool<
  const Name extends string,
  Shape extends z.ZodRawShape,
  Output extends z.ZodObject,
>(definition: {
  name: Name;
  /** It decides who may call the tool, and whether the tool writes. */
  procedure: keyof Calls;
  description: string;
  input: Shape;
  /** Whatever `run` returns beyond this is left out. */
  output: Output;
  run(args: z.output<z.ZodObject<Shape>>, context: ToolContext): Promise<z.input<Output>>;
}): Tool<Name, z.input<z.ZodObject<Shape>>, z.output<Output>> {
  const { name, description, output, run } = definition;
  const { type, meta } = operation(definition.procedure);
  const input = z.strictObject(definition.input);
  const wholeSchema = z.toJSONSchema(input, { io: "input" }) as Schema;
  return {
    name,
    description,
    inputSchema: publishedSchema(wholeSchema) as JsonSchema,
    readOnly: type === "query",
    callers: typeof meta.rule === "object" ? meta.rule.callers : [],
    onRun: definition.procedure.startsWith("runs."),
    async call(ctx, args, signal) {
      const parsed = input.safeParse(withoutNulls(args ?? {}, wholeSchema));
      if (parsed.error) {
        const issues = issuesOf(parsed.error);
        const message = `Fix this and call again. ${describeIssues(issues)}`;
        throw new RequestError("bad_input", message, issues.slice(0, 50));
      }
      try {
        return output.parse(await run(parsed.data as z.output<z.ZodObject<Shape>>, toolContext(ctx, signal)));
      } catch (error) {
        throw requestErrorOf(error);
      }
    },
  };
}
