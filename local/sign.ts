import { createHmac } from "node:crypto";

/** `purpose` keeps a signature for one use from serving another. */
export function sign(secret: string, purpose: string, text = ""): string {
  return createHmac("sha256", secret).update(`${purpose}\0${text}`).digest("base64url");
}
