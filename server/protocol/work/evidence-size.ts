import { LIMITS } from "@/server/protocol/limits";
import { byteSize, requireWithin } from "@/server/protocol/size";
import type { Evidence } from "./evidence";

export function requireDiffWithinLimit({ files }: Evidence): void {
  const bytes = files.reduce((sum, { diff }) => sum + byteSize(diff), 0);
  requireWithin(bytes, LIMITS.diffBytes, "The diff", ["evidence", "files"]);
}

/** How many changed files were too large to send. */
export function unsentFiles({ files, files_left_out }: Evidence): number {
  return files_left_out + files.filter(({ unread }) => unread === "too_large").length;
}
