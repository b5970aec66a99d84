import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Each channel has its own key, so that what is sealed for one opens for no other. */
function keyFor(secret: string, channelId: string): Buffer {
  return Buffer.from(hkdfSync("sha256", secret, channelId, "channel", 32));
}

export function seal(secret: string, channelId: string, text: string): Uint8Array<ArrayBuffer> {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, keyFor(secret, channelId), nonce);
  return new Uint8Array(Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]));
}

/** Null where it was sealed under another secret, or changed since. */
export function unseal(secret: string, channelId: string, sealed: Uint8Array): string | null {
  try {
    const decipher = createDecipheriv(CIPHER, keyFor(secret, channelId), sealed.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
    return Buffer.concat([
      decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)),
      decipher.final(),
    ]).toString();
  } catch {
    return null;
  }
}
