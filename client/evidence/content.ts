import { isUtf8 } from "node:buffer";

/** As much as git reads to tell text from binary. */
export const SNIFFED_BYTES = 8000;

const utf16Of = (content: Buffer) => ({ fffe: "utf-16le", feff: "utf-16be" })[content.toString("hex", 0, 2)];

/** For git one NUL is enough, so a NUL in a comment would hide a whole source file. */
export function isBinary(content: Buffer): boolean {
  const start = content.subarray(0, SNIFFED_BYTES);
  if (!start.includes(0)) return false;
  const text = new TextDecoder(utf16Of(start)).decode(start, { stream: true });
  const odd = text.match(/[^\P{Cc}\s]|\uFFFD/gu)?.length ?? 0;
  return odd > text.length / 10;
}

/** Git compares lines of bytes, which UTF-16 does not have. */
export function asUtf8(content: Buffer): Buffer {
  const encoding = utf16Of(content);
  return encoding && content.includes(0) ? Buffer.from(new TextDecoder(encoding).decode(content)) : content;
}

/** Takes a line with one character for each byte. What is not UTF-8 is read as Latin-1, which loses no difference. */
export function decodeLine(line: string): string {
  if (!/[\x80-\xff]/.test(line)) return line;
  const bytes = Buffer.from(line, "latin1");
  return isUtf8(bytes) ? bytes.toString() : line;
}

/** Spells out whatever could pass for a line's end, or move a terminal's cursor. A CRLF stays as it is. */
export function withVisibleControls(line: string): string {
  return line.replace(
    /(?!\t|\r$)[\p{Cc}\u2028\u2029\u202A-\u202E\u2066-\u2069]/gu,
    (control) => `<U+${control.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`,
  );
}

export const LFS_POINTER_BYTES = 1024;

/** The size of the file that an LFS pointer stands for. */
export function lfsSize(content: Buffer | undefined): number | undefined {
  if (!content || content.length > LFS_POINTER_BYTES) return undefined;
  const pointer =
    /^version https:\/\/git-lfs\.github\.com\/spec\/v1\n(?:ext-.*\n)*oid sha256:\w{64}\nsize (\d{1,15})\n$/;
  const size = pointer.exec(content.toString("latin1"))?.[1];
  return size === undefined ? undefined : Number(size);
}
