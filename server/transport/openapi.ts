import { z } from "zod";
import { createDocument, type ZodOpenApiOperationObject, type ZodOpenApiPathsObject } from "zod-openapi";
import { VERSION } from "@/local/package-root";
import { LIMITS } from "@/server/protocol/limits";
import { ERROR_STATUS } from "@/server/protocol/request-error";
import { REST_OPERATIONS, type RestOperation } from "./operations";

const ErrorBody = z
  .object({
    code: z.enum(Object.keys(ERROR_STATUS)),
    message: z.string().describe("What went wrong, and what to do next."),
    issues: z
      .array(z.object({ path: z.array(z.union([z.string(), z.int()])), message: z.string() }))
      .optional(),
  })
  .meta({ id: "Error" });

const IdempotencyHeader = z.object({
  "Idempotency-Key": z.string().optional().describe("A retry with the same key has no second effect."),
});

const DESCRIPTION = `Agents send \`Authorization: Bearer\` with a project's key or a trace's token. People send their session cookie.

- **Waiting.** \`wait\` holds an answer for up to ${LIMITS.waitSeconds} seconds, until it is the agent's turn or the work has ended. An answer's \`next\` says what to do now.
- **Retrying.** Every POST takes an \`Idempotency-Key\`. A retry has no second effect, and answers with the present state.
- **After a crash.** The same \`external_id\` finds the same run, or the same child of a trace.
- **Errors** are \`{code, message, issues}\`, and the message says what to do next. Unknown fields are refused.`;

const REFUSED = Object.entries(ERROR_STATUS).map(([code, status]) => `${status} \`${code}\``);

/** For the calls whose required fields alone are not enough. */
const EXAMPLES: Record<string, object> = {
  "runs.create": {
    scope: "plan",
    plan: "Back up, then add the column.",
    author: { model: "gpt-5" },
    wait: 50,
  },
  "runs.decide": { decision: "approve", revision: 1, version: 2 },
};

const json = (schema: z.ZodType, example?: object) => ({ "application/json": { schema, example } });

function describe({ name, method, params, input, output, meta }: RestOperation): ZodOpenApiOperationObject {
  const fields = Object.entries(input.shape);
  const path = z.object(Object.fromEntries(fields.filter(([field]) => params.includes(field))));
  const rest = z.strictObject(Object.fromEntries(fields.filter(([field]) => !params.includes(field))));
  const callers = typeof meta.rule === "object" ? meta.rule.callers : [];
  return {
    operationId: name,
    summary: meta.summary,
    tags: name.split(".").slice(0, 1),
    // A read-only link's secret is no credential here: it opens one page, which makes these calls for it.
    security: callers.filter((caller) => caller !== "link").map((caller) => ({ [caller]: [] })),
    ...(method === "GET"
      ? { requestParams: { path, query: rest } }
      : {
          requestParams: { path, header: IdempotencyHeader },
          requestBody: { required: !rest.safeParse({}).success, content: json(rest, EXAMPLES[name]) },
        }),
    responses: {
      200: { description: "Done", content: json(output ?? z.unknown()) },
      default: { description: `Refused: ${REFUSED.join(", ")}.`, content: json(ErrorBody) },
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
    info: { title: "Countersign", version: VERSION, description: DESCRIPTION },
    servers: [{ url: `${url}/api/v1` }],
    paths,
    components: {
      securitySchemes: {
        key: { type: "http", scheme: "bearer", description: "A project's agent key." },
        token: { type: "http", scheme: "bearer", description: "A trace's token." },
        person: { type: "apiKey", in: "cookie", name: "countersign.session_token" },
      },
    },
  });
}
