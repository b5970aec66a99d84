import { randomBytes } from "node:crypto";

export const KEY_PREFIX = "csk_";

export function randomSecret(prefix = ""): string {
  return prefix + randomBytes(32).toString("base64url");
}
