import { hash } from "node:crypto";

export const CHAIN_START: Buffer = Buffer.alloc(0);

/** Events name bodies by their hashes, so the chain covers those too. */
export function nextLink(previous: Uint8Array, data: string): Buffer {
  return hash("sha256", Buffer.concat([previous, Buffer.from(data)]), "buffer");
}
