import { TRPCClientError } from "@trpc/client";
import type { RequestErrorBody } from "@/server/protocol/request-error";

export function requestErrorOf(error: unknown): RequestErrorBody | undefined {
  return (error instanceof TRPCClientError && error.data?.refusal) || undefined;
}

export function isSignedOut(error: unknown): boolean {
  return error instanceof TRPCClientError && error.data?.httpStatus === 401;
}

export function messageOf(error: unknown): string {
  if (error instanceof TRPCClientError && !error.data)
    return "The server did not answer. Check the connection.";
  return requestErrorOf(error)?.message ?? (error instanceof Error ? error.message : String(error));
}

/** What the server found wrong with one field of the input. */
export function fieldError(error: unknown, field: string): string | undefined {
  return requestErrorOf(error)?.issues?.find((issue) => issue.path[0] === field)?.message;
}
