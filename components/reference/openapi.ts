// The parts of the OpenAPI document that the page reads.

export type Schema = {
  $ref?: string;
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  const?: unknown;
  default?: unknown;
  minimum?: number;
  maximum?: number;
  maxItems?: number;
  maxLength?: number;
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
};

type Content = {
  description?: string;
  content: { "application/json": { schema: Schema; example?: object } };
};

type Operation = {
  operationId: string;
  summary: string;
  tags: string[];
  security: Record<string, unknown>[];
  parameters?: { name: string; in: string; required?: boolean; description?: string; schema: Schema }[];
  requestBody?: Content;
  responses: { 200: Content; default: Content };
};

export type OpenApi = {
  info: { version: string; description: string };
  servers: [{ url: string }];
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
};

export type Call = Operation & { method: string; path: string; callers: string[] };
export type Field = { name: string; required: boolean; schema: Schema };

export function callsOf({ paths }: OpenApi): Call[] {
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      ...operation,
      path,
      method: method.toUpperCase(),
      callers: operation.security.flatMap(Object.keys),
    })),
  );
}

export const schemaOf = ({ content }: Content) => content["application/json"].schema;

const nameOf = (ref: string) => ref.slice(ref.lastIndexOf("/") + 1);

/** The plain schemas that a value may match, with references followed. */
export function variantsOf(api: OpenApi, schema: Schema): Schema[] {
  const inner = schema.$ref
    ? [api.components.schemas[nameOf(schema.$ref)] ?? {}]
    : (schema.anyOf ?? schema.oneOf);
  return inner?.flatMap((each) => variantsOf(api, each)) ?? [schema];
}

/** The fields of an object, or of the objects in a list or a map. */
export function fieldsOf(api: OpenApi, schema: Schema): Field[] {
  const fields = variantsOf(api, schema).flatMap(({ items, properties, additionalProperties, required }) => {
    const element = items ?? (!properties && additionalProperties);
    if (typeof element === "object") return fieldsOf(api, element);
    return Object.entries(properties ?? {}).map(([name, field]) => ({
      name,
      schema: field,
      required: !!required?.includes(name),
    }));
  });
  return [...new Map(fields.map((field) => [field.name, field])).values()];
}

export function typeOf({ $ref, anyOf, oneOf, items, type }: Schema): string {
  if ($ref) return nameOf($ref);
  const variants = anyOf ?? oneOf;
  if (variants) return [...new Set(variants.map(typeOf))].join(" or ");
  return items
    ? `list of ${typeOf(items).replace(/^(object|string|integer)$/, "$1s")}`
    : [type ?? "any"].flat().join(" or ");
}

/** The least value that has every required field. */
function exampleOf(api: OpenApi, schema: Schema): unknown {
  const [first = {}] = variantsOf(api, schema);
  if (first.enum) return first.enum[0];
  if (first.items) return [exampleOf(api, first.items)];
  if (first.type === "boolean") return true;
  if (first.type === "integer" || first.type === "number") return Math.max(first.minimum ?? 1, 1);
  if (first.type !== "object") return "…";
  const required = fieldsOf(api, first).filter((field) => field.required);
  return Object.fromEntries(required.map((field) => [field.name, exampleOf(api, field.schema)]));
}

export function curlOf(api: OpenApi, { path, parameters = [], requestBody, callers }: Call): string {
  const query = parameters
    .filter((each) => each.in === "query" && each.required)
    .map(({ name }) => `${name}={${name}}`);
  const address = [api.servers[0].url + path, query.join("&")].filter(Boolean).join("?");
  return [
    `curl "${address.replace(/\{(\w+)\}/g, (_, name: string) => `$${name.toUpperCase()}`)}"`,
    callers.includes("key") && '-H "Authorization: Bearer $COUNTERSIGN_KEY"',
    !callers.includes("key") && callers.includes("person") && "--cookie cookies.txt",
    requestBody &&
      `--json '${JSON.stringify(requestBody.content["application/json"].example ?? exampleOf(api, schemaOf(requestBody)), null, 2).replaceAll("\n", "\n  ")}'`,
  ]
    .filter(Boolean)
    .join(" \\\n  ");
}
