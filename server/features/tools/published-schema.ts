export type Schema = {
  type?: string | string[];
  enum?: unknown[];
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: boolean;
  items?: Schema;
  anyOf?: Schema[];
  description?: string;
};

/** They are seldom sent, and spelling out a brief three times would be a tenth of the list. */
const FURTHER_BRIEFS = ["suggested_next_task", "approved_next_task"];
const A_BRIEF: Schema = {
  type: "object",
  description: "A brief, as in delegate: objective, reason, completion_criteria[], expected_outputs[]",
};

/**
 * What a model is shown of a tool's arguments, which it pays for at every turn: their names, types and choices.
 * The tool's description has the guidance, and a refusal names any limit that a call breaks.
 */
export function publishedSchema(schema: Schema, closed = true): Schema {
  const { type, enum: choices, properties, required, items, anyOf } = schema;
  if (anyOf) {
    const forms = anyOf.filter((form) => form.type !== "null").map((form) => publishedSchema(form, closed));
    return forms.length === 1 ? (forms[0] as Schema) : { anyOf: forms };
  }
  // An unknown field in a report costs one of its corrections, so that is said to be closed too.
  const field = (name: string, inner: Schema) =>
    FURTHER_BRIEFS.includes(name) ? A_BRIEF : publishedSchema(inner, name === "report");
  return {
    type: [type].flat().find((each) => each !== "null"),
    ...(choices && { enum: choices }),
    ...(items && { items: publishedSchema(items, false) }),
    ...(properties && {
      properties: Object.fromEntries(
        Object.entries(properties).map(([name, inner]) => [name, field(name, inner)]),
      ),
      ...(required && { required }),
      ...(closed && { additionalProperties: false }),
    }),
  };
}
