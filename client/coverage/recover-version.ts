import { applyPatch, parsePatch, reversePatch } from "diff";
import type { Checkout } from "@/client/evidence/checkout";
import { idOf, isRegular, readBlobs, sizesOf, writeBlob } from "@/client/evidence/trees";
import type { Attempts, KnownAttempt } from "./attempts";
import type { Route } from "./chains";

function undone(content: Buffer, diff: string): Buffer | undefined {
  try {
    const [patch] = parsePatch(diff);
    const text =
      patch && applyPatch(content.toString(), reversePatch(patch), { autoConvertLineEndings: false });
    return typeof text === "string" ? Buffer.from(text) : undefined;
  } catch {
    // A diff is whatever its collector sent.
    return undefined;
  }
}

/**
 * Whether git has the version that a route starts from. One that a squash has dropped is made again, by undoing
 * the diffs that came after it. Its id proves the result, so a masked or false diff can only fail.
 */
export async function recoverVersion(
  checkout: Checkout,
  attempts: Attempts,
  route: Route<KnownAttempt>,
): Promise<boolean> {
  const { state, by, next } = route;
  if (!isRegular(state.version)) return false;
  const id = idOf(state.version);
  if ((await sizesOf(checkout, [id])).has(id)) return true;
  if (!by || !next?.state.version || !(await recoverVersion(checkout, attempts, next))) return false;
  const diff = (await attempts.filesOf(by)).find(({ path }) => path === state.path)?.diff;
  const [later] = diff ? (await readBlobs(checkout, [idOf(next.state.version)])).values() : [];
  const earlier = diff && later && undone(later, diff);
  return earlier ? (await writeBlob(checkout, earlier)) === id : false;
}
