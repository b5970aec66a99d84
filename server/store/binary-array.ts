/** The object ids of the types that travel this way. */
const ELEMENT_TYPES: Record<string, number> = { bytea: 17, text: 25 };
const HEADER_BYTES = 20;

/**
 * An array parameter. pg would escape every quote in JSON and spell bytes out in hex, which is most of a large
 * commit's time, so text and bytes go in PostgreSQL's binary form: a header, then each element behind its length.
 */
export function arrayParameter(type: string, values: unknown[]): unknown {
  const elementType = ELEMENT_TYPES[type];
  if (!elementType) return values;
  const elements = values as (string | Uint8Array | null | undefined)[];
  const size = elements.reduce((sum, element) => sum + 4 + Buffer.byteLength(element ?? ""), HEADER_BYTES);
  const array = Buffer.allocUnsafe(size);
  // One dimension, which may hold nulls and counts from 1.
  let at = [1, 1, elementType, elements.length, 1].reduce(
    (offset, word) => array.writeInt32BE(word, offset),
    0,
  );
  for (const element of elements) {
    if (element instanceof Uint8Array) array.set(element, at + 4);
    const length = typeof element === "string" ? array.write(element, at + 4) : (element?.length ?? -1);
    at = array.writeInt32BE(length, at) + Math.max(length, 0);
  }
  return array;
}
