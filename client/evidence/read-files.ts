import { readFileSync } from "node:fs";
import { LIMITS } from "@/server/protocol/limits";
import type { FileChange, UnreadReason } from "@/server/protocol/work/evidence";
import type { Checkout } from "./checkout";
import { asUtf8, isBinary, LFS_POINTER_BYTES, lfsSize, SNIFFED_BYTES } from "./content";
import { gitBytes, LostObject } from "./git";
import { cleanHunks, diffPairs, type Pair, type Text } from "./hunks";
import { onDisk, statOf } from "./paths";
import { blobOf, type Edit, readBlobs, sizesOf, writeBlob } from "./trees";
import type { UnreadAmong } from "./unread";

export type ReadFile = Edit & Pick<FileChange, "bytes" | "diff" | "unread">;

/** The most that is compared of one file, and about the most that is held in memory at once. */
const BATCH_BYTES = 16 * 1024 * 1024;
/** What the enclosing functions may add, to one file and to all, so that they do not crowd a model's context. */
const CONTEXT_BYTES = { file: 6000, all: 200_000 };

const blobsOf = ({ before, after }: Edit) => [before, after].flatMap((version) => blobOf(version) ?? []);
const newestBlob = ({ before, after }: Edit) => blobOf(after ?? before) ?? "";

function inBatches(files: ReadFile[], weigh: (file: ReadFile) => number): ReadFile[][] {
  const batches: ReadFile[][] = [];
  let room = -1;
  for (const file of files) {
    if (weigh(file) > room) {
      batches.push([]);
      room = BATCH_BYTES;
    }
    batches.at(-1)?.push(file);
    room -= weigh(file);
  }
  return batches;
}

/** The two texts to compare, or why there are none. */
async function pairOf(
  checkout: Checkout,
  file: ReadFile,
  blobs: Map<string, Buffer>,
): Promise<Pair | UnreadReason> {
  const [before, stored] = [file.before, file.after].map((version) => blobs.get(blobOf(version) ?? ""));
  let after = stored;
  // The base does not keep this file in LFS, so a pointer must not hide its text.
  if (lfsSize(after) !== undefined) {
    const path = onDisk(checkout.root, file.path);
    const stat = statOf(path);
    if (!stat?.isFile() || stat.size > BATCH_BYTES) return "binary";
    after = readFileSync(path);
  }
  if (isBinary(after ?? before ?? Buffer.alloc(0))) return "binary";
  async function text(original: Buffer, id = ""): Promise<Text> {
    const content = asUtf8(original);
    return { content, id: content === blobs.get(id) ? id : await writeBlob(checkout, content) };
  }
  return {
    before: before && !isBinary(before) ? await text(before, blobOf(file.before)) : undefined,
    after: after && (await text(after, blobOf(file.after))),
  };
}

/** Gives each changed file its size, and its diff or the reason why it has none. */
export async function readFiles(
  checkout: Checkout,
  edits: Edit[],
  unreadAmong: UnreadAmong,
  mask: (text: string) => string,
) {
  if (edits.length === 0) return [];
  const [unreadOf, sizes] = await Promise.all([
    unreadAmong(edits),
    sizesOf(checkout, edits.flatMap(blobsOf)),
  ]);
  const lost = edits.flatMap(blobsOf).find((id) => !sizes.has(id));
  if (lost) throw new LostObject(`${lost} is missing`);
  const sizeOf = (id: string) => sizes.get(id) ?? 0;
  const files = edits.map(
    (edit): ReadFile => ({
      ...edit,
      bytes: sizeOf(newestBlob(edit)),
      diff: "",
      unread: unreadOf(edit),
    }),
  );
  for (const file of files) {
    if (file.unread || blobsOf(file).every((id) => sizeOf(id) <= BATCH_BYTES)) continue;
    const start = await gitBytes(checkout.store, ["cat-file", "blob", newestBlob(file)], {
      enough: SNIFFED_BYTES,
    });
    file.unread = isBinary(start) ? "binary" : "too_large";
  }

  const mayBePointer = (file: ReadFile) => file.unread === "binary" && file.bytes <= LFS_POINTER_BYTES;
  const needed = (file: ReadFile) =>
    mayBePointer(file) ? [newestBlob(file)] : file.unread ? [] : blobsOf(file);
  const room = { diffs: LIMITS.diffBytes, context: CONTEXT_BYTES.all };
  for (const batch of inBatches(files, (file) => needed(file).reduce((sum, id) => sum + sizeOf(id), 0))) {
    const blobs = await readBlobs(checkout, batch.flatMap(needed));
    const texts: (Pair & { file: ReadFile })[] = [];
    for (const file of batch) {
      file.bytes = lfsSize(blobs.get(newestBlob(file))) ?? file.bytes;
      const pair = file.unread ?? (await pairOf(checkout, file, blobs));
      if (typeof pair === "string") file.unread = pair;
      else texts.push({ ...pair, file });
    }
    const diffs = await diffPairs(checkout, texts);
    for (const [index, { file, ...pair }] of texts.entries()) {
      const { plain = "", wide = "" } = diffs[index] ?? {};
      const extra = wide.length - plain.length;
      const hunks =
        extra <= Math.min(CONTEXT_BYTES.file, room.context) && wide.length <= room.diffs ? wide : plain;
      const diff = hunks.length <= room.diffs ? cleanHunks(hunks, pair, mask) : undefined;
      if (diff === undefined || Buffer.byteLength(diff) > room.diffs) {
        file.unread = "too_large";
        continue;
      }
      file.diff = diff;
      room.diffs -= Buffer.byteLength(diff);
      room.context -= hunks.length - plain.length;
    }
  }
  return files;
}
