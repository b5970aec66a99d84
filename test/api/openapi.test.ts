import { validate } from "@readme/openapi-parser";
import { expect, test } from "vitest";
import { openApiDocument } from "@/server/transport/openapi";
import { REST_OPERATIONS } from "@/server/transport/operations";
import type { Json } from "@/test/harness/caller";

const document: Json = JSON.parse(JSON.stringify(openApiDocument("http://127.0.0.1:4100")));

test("the document is valid OpenAPI 3.1, and describes every call and its answer", async () => {
  const result = await validate(structuredClone(document), { resolve: { external: false } });
  expect(result).toMatchObject({ valid: true, warnings: [] });
  for (const { method, path, name, output } of REST_OPERATIONS) {
    expect(document.paths[path][method.toLowerCase()], name).toMatchObject({ summary: expect.any(String) });
    expect(output, name).toBeDefined();
  }
});

test("it publishes the strict report schema, though the procedure takes any report", () => {
  const { required, content } = document.paths["/traces/{id}/report"].post.requestBody;
  const { schema } = content["application/json"];
  const strict = { type: "object", additionalProperties: false };
  expect([required, schema.required]).toEqual([true, ["attempt", "report"]]);
  expect(schema.properties.report).toMatchObject({
    ...strict,
    required: ["summary", "outcome", "validation", "next_step_suggestion"],
    properties: {
      outcome: { enum: ["satisfied", "partial", "failed", "protocol_error"] },
      validation: strict,
      next_step_suggestion: strict,
    },
  });
});

test("it offers only the credentials that REST accepts", () => {
  const operations = Object.values(document.paths).flatMap(Object.values);
  const used = new Set(operations.flatMap(({ security }) => security.flatMap(Object.keys)));
  expect([...used].sort()).toEqual(["key", "person", "token"]);
  expect(Object.keys(document.components.securitySchemes).sort()).toEqual(["key", "person", "token"]);
});
