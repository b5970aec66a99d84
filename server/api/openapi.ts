import { z } from "zod";
import { createDocument, type ZodOpenApiOperationObject, type ZodOpenApiPathsObject } from "zod-openapi";
import { VERSION } from "@/local/package-root";
import { REFUSAL_STATUS } from "@/server/protocol/refusal";
import { REST_OPERATIONS, type RestOperation } from "./operations";

const ErrorBody = z
  .object({
    code: z.enum(Object.keys(REFUSAL_STATUS)),
    message: z.string().describe("What went wrong, and what to do next."),
    issues: z
      .array(z.object({ path: z.array(z.union([z.string(), z.int()])), message: z.string() }))
      .optional(),
  })
  .meta({ id: "Error" });

const IdempotencyHeader = z.object({
  "Idempotency-Key": z.string().optional().describe("A retry with the same key has no second effect."),
});

const json = (schema: z.ZodType) => ({ "application/json": { schema } });

function describe({ name, method, params, input, output, meta }: RestOperation): ZodOpenApiOperationObject {
  const fields = Object.entries(input.shape);
  const path = z.object(Object.fromEntries(fields.filter(([field]) => params.includes(field))));
  const rest = z.strictObject(Object.fromEntries(fields.filter(([field]) => !params.includes(field))));
  const callers = typeof meta.rule === "object" ? meta.rule.callers : [];
  return {
    operationId: name,
    summary: meta.summary,
    tags: name.split(".").slice(0, 1),
    security: callers.map((caller) => ({ [caller]: [] })),
    ...(method === "GET"
      ? { requestParams: { path, query: rest } }
      : { requestParams: { path, header: IdempotencyHeader }, requestBody: { content: json(rest) } }),
    responses: {
      200: { description: "Done", content: json(output ?? z.unknown()) },
      default: { description: "Refused", content: json(ErrorBody) },
    },
  };
}

export function openApiDocument(url: string) {
  const paths: ZodOpenApiPathsObject = {};
  for (const operation of REST_OPERATIONS) {
    paths[operation.path] = {
      ...paths[operation.path],
      [operation.method.toLowerCase()]: describe(operation),
    };
  }
  return createDocument({
    openapi: "3.1.0",
    info: { title: "Countersign", version: VERSION },
    servers: [{ url: `${url}/api/v1` }],
    paths,
    components: {
      securitySchemes: {
        key: { type: "http", scheme: "bearer", description: "A project's agent key." },
        token: { type: "http", scheme: "bearer", description: "A trace's token." },
        link: { type: "http", scheme: "bearer", description: "A read-only link's secret." },
        person: { type: "apiKey", in: "cookie", name: "countersign.session_token" },
      },
    },
  });
}
