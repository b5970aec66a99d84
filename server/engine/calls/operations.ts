import type { AnyTRPCProcedure, AnyTRPCRouter, TRPCProcedureType } from "@trpc/server";
import { z } from "zod";
import type { Meta, RequestContext } from "@/server/engine/calls/procedure";

/** A procedure, as the interfaces that are made from the router see it. */
export type Operation = {
  name: string;
  type: TRPCProcedureType;
  meta: Meta;
  input: z.ZodObject;
  output: z.ZodType | undefined;
  call(ctx: RequestContext, input: unknown, signal?: AbortSignal): Promise<unknown>;
};

export function operationsOf(router: AnyTRPCRouter): Operation[] {
  const procedures = router._def.procedures as Record<string, AnyTRPCProcedure>;
  return Object.entries(procedures).map(([name, procedure]) => {
    const { type, meta, inputs, output } = procedure._def as AnyTRPCProcedure["_def"] & {
      output?: z.ZodType;
    };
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
}
