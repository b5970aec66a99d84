import type { AnyTRPCProcedure, TRPCProcedureType } from "@trpc/server";
import { z } from "zod";
import { appRouter } from "./router";
import type { Meta, RequestContext } from "./trpc";

/** A procedure, as the interfaces that are made from the router see it. */
export type Operation = {
  name: string;
  type: TRPCProcedureType;
  meta: Meta;
  input: z.ZodObject;
  output: z.ZodType | undefined;
  call(ctx: RequestContext, input: unknown, signal: AbortSignal | undefined): Promise<unknown>;
};

const procedures = appRouter._def.procedures as unknown as Record<string, AnyTRPCProcedure>;

export const OPERATIONS: Operation[] = Object.entries(procedures).map(([name, procedure]) => {
  const { type, meta, inputs, output } = procedure._def as AnyTRPCProcedure["_def"] & { output?: z.ZodType };
  return {
    name,
    type,
    meta: meta as Meta,
    input: (inputs[0] as z.ZodObject | undefined) ?? z.strictObject({}),
    output,
    call: (ctx, input, signal) =>
      procedure({ ctx, path: name, type, input, getRawInput: async () => input, signal, batchIndex: 0 }),
  };
});

export const REST_OPERATIONS = OPERATIONS.flatMap((operation) => {
  const [method, path] = operation.meta.rest?.split(" ") ?? [];
  if (!method || !path) return [];
  const params = [...path.matchAll(/\{(\w+)\}/g)].map(([, name = ""]) => name);
  return { ...operation, method, path, params };
});

export type RestOperation = (typeof REST_OPERATIONS)[number];
