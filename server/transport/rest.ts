import type { IncomingMessage } from "node:http";
import { z } from "zod";
import type { RequestContext } from "@/server/engine/calls/procedure";
import { badField, RequestError } from "@/server/protocol/request-error";
import { isJsonObject, type JsonObject } from "@/server/protocol/text";
import { PUBLIC_BYTES, readJson } from "./http/read-json";
import { REST_OPERATIONS, type RestOperation } from "./operations";

const ROUTES = REST_OPERATIONS.map((operation) => ({
  operation,
  pattern: new RegExp(`^/api/v1${operation.path.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}/?$`),
}));

export function isPublicCall({ method }: IncomingMessage, { pathname }: URL): boolean {
  return ROUTES.some(
    ({ operation, pattern }) =>
      operation.meta.rule === "public" && operation.method === method && pattern.test(pathname),
  );
}

/** Finds the procedure for a REST call, and gathers its input from the path, the query and the body. */
export async function callRest(ctx: RequestContext, request: IncomingMessage, url: URL, signal: AbortSignal) {
  for (const { operation, pattern } of ROUTES) {
    const match = operation.method === request.method && pattern.exec(url.pathname);
    if (!match) continue;
    const given =
      request.method === "GET" ? typed(operation, [...url.searchParams]) : await bodyOf(operation, request);
    const inPath = typed(operation, Object.entries(match.groups ?? {}));
    for (const field of operation.params) {
      if (field in given && given[field] !== inPath[field])
        throw badField([field], `\`${field}\` differs from the path's.`);
    }
    // Any call may ask to wait. One that has no turn to wait for answers at once.
    if (!("wait" in operation.input.shape)) delete given.wait;
    return operation.call(ctx, { ...given, ...inPath }, signal);
  }
  throw new RequestError(
    "not_found",
    `There is no ${request.method} call at this path. See /api/v1/openapi.json.`,
  );
}

async function bodyOf({ meta }: RestOperation, request: IncomingMessage): Promise<JsonObject> {
  const body = await readJson(request, meta.rule === "public" ? PUBLIC_BYTES : undefined);
  if (body === undefined) return {};
  if (!isJsonObject(body)) throw badField([], "The body must be a JSON object.");
  return body;
}

/** A URL holds only text. Bodies are never coerced. */
function typed({ input }: RestOperation, entries: [string, string][]): JsonObject {
  return Object.fromEntries(entries.map(([field, text]) => [field, fromText(input.shape[field], text)]));
}

function fromText(schema: z.core.$ZodType | undefined, text: string): unknown {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodNullable) {
    return fromText(schema.unwrap(), text);
  }
  if (schema instanceof z.ZodNumber && /^-?\d+(\.\d+)?$/.test(text)) return Number(text);
  if (schema instanceof z.ZodBoolean && (text === "true" || text === "false")) return text === "true";
  return text;
}
