import { timingSafeEqual } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { readIfPresent } from "@/local/data-folder";
import { randomSecret } from "@/local/random-secret";
import { sha256 } from "@/server/protocol/digest";

export { KEY_PREFIX, randomSecret } from "@/local/random-secret";
export { sign } from "@/local/sign";

export function isSameSecret(given: string, expected: string): boolean {
  return timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(expected)));
}

export function writePrivate(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, `${text}\n`, { mode: 0o600, flush: true });
}

/** The secret in a file of the data folder, made on first use. */
export function secretInFile(path: string, prefix = ""): string {
  const existing = readIfPresent(path);
  if (existing) return existing;
  const secret = randomSecret(prefix);
  writePrivate(path, secret);
  return secret;
}
