import { deflateSync, inflateSync } from "node:zlib";
import { DICTIONARY } from "./dictionary";

const SMALLEST_PACKED = 768;
/** The first byte of a zlib stream, with which no JSON text starts. */
const ZLIB = 0x78;
/** Clearing zlib's usual tables takes longer than compressing a few pages. */
const FOR_SHORT = { level: 4, memLevel: 5, chunkSize: 2048, dictionary: DICTIONARY };
const FOR_LONG = { level: 4 };

/** JSON as it is stored. zlib is both faster and tighter than PostgreSQL's own compression. */
export function pack(json: Buffer): Buffer {
  if (json.length < SMALLEST_PACKED) return json;
  return deflateSync(json, json.length <= 8192 ? FOR_SHORT : FOR_LONG);
}

export function unpack(stored: Buffer): Buffer {
  return stored[0] === ZLIB ? inflateSync(stored, { dictionary: DICTIONARY }) : stored;
}

/** For checks, to which damage to the compression is one more way of differing. */
export function unpackedOrEmpty(stored: Buffer): Buffer {
  try {
    return unpack(stored);
  } catch {
    return Buffer.alloc(0);
  }
}

export const packValue = (value: unknown) => pack(Buffer.from(JSON.stringify(value)));
export const unpackValue = <T>(stored: Buffer): T => JSON.parse(unpack(stored).toString());
