import { isUtf8 } from "node:buffer";

export const NOT_UTF8 =
  "it is not UTF-8 text: all or part of it may be in UTF-16 or another encoding. Save it as UTF-8";

/** UTF-16 without a BOM passes for UTF-8, with a NUL beside each letter. No text that a person wrote holds one. */
export const holdsNul = (text: string) => text.includes("\0");

/** A file's text exactly as it was saved, with its BOM and line endings. */
export function decodeText(bytes: Buffer): string {
  const text = bytes.toString();
  if (!isUtf8(bytes) || holdsNul(text)) throw new Error(NOT_UTF8);
  return text;
}
