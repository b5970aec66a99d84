import { createHash } from "node:crypto";
import { applyPatch, parsePatch, reversePatch } from "diff";
import type { Checkout } from "@/client/evidence/checkout";
import { applyEdit, CONFLICT, type Merged, mergeBlobs, readMergeable } from "@/client/evidence/merge";
import { idOf, isRegular, type Version } from "@/client/evidence/trees";

/** Works on the versions of one file in memory, so that a merge costs one process and stores nothing. */
export class FileMerger {
  private readonly blobs = new Map<string, Buffer>();

  constructor(private readonly checkout: Checkout) {}

  has(version: Version): boolean {
    return isRegular(version) && this.blobs.has(idOf(version));
  }

  /** Reads those that git has. */
  async load(versions: Version[]): Promise<void> {
    const missing = versions.filter(isRegular).filter((version) => !this.has(version));
    for (const [id, content] of await readMergeable(this.checkout, missing.map(idOf)))
      this.blobs.set(id, content);
  }

  forget(versions: Version[]): void {
    for (const version of versions.filter(isRegular)) this.blobs.delete(idOf(version));
  }

  private keep(content: Buffer): string {
    const hash = createHash(this.checkout.emptyTree.length === 40 ? "sha1" : "sha256");
    const id = hash.update(`blob ${content.length}\0`).update(content).digest("hex");
    this.blobs.set(id, content);
    return id;
  }

  /** `target`, with the change from `before` to `after`. */
  merge(before: Version, after: Version, target: Version): Promise<Merged> {
    return applyEdit(this.checkout, { before, after }, target, async (ids) => {
      const merged = await mergeBlobs(this.checkout, ids, this.blobs);
      return merged ? this.keep(merged) : CONFLICT;
    });
  }

  /**
   * Makes the version on a diff's other side from the one that is here. A version is known by the id of its
   * content, so a masked or false diff can only fail.
   */
  patch(from: Version, diff: string, direction: "forward" | "back"): void {
    const content = isRegular(from) && this.blobs.get(idOf(from));
    try {
      const [patch] = parsePatch(diff);
      if (!content || !patch) return;
      const options = { autoConvertLineEndings: false };
      const text = applyPatch(
        content.toString(),
        direction === "back" ? reversePatch(patch) : patch,
        options,
      );
      if (text !== false) this.keep(Buffer.from(text));
    } catch {
      // A diff is whatever its collector sent.
    }
  }
}
