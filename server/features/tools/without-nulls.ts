import { isJsonObject } from "@/server/protocol/text";
import type { Schema } from "./published-schema";

/** Many models send null for every option that they leave unset. A free-form object keeps its nulls. */
export function withoutNulls(value: unknown, schema: Schema = {}): unknown {
  const {
    properties,
    required = [],
    items,
  } = schema.anyOf?.find((form) => form.properties ?? form.items) ?? schema;
  if (items && Array.isArray(value)) return value.map((item) => withoutNulls(item, items));
  if (!properties || !isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([name, field]) => {
      if (!Object.hasOwn(properties, name)) return [[name, field]];
      return field === null && !required.includes(name)
        ? []
        : [[name, withoutNulls(field, properties[name])]];
    }),
  );
}
