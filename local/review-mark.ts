import { lstatSync } from "node:fs";
import { basename } from "node:path";
import type { Variables } from "./data-folder";

// A reviewer may be a coding agent that has our hook, which must then stand aside. A project can set any variable
// and hold any file, but no checkout or archive can hold a socket: the server keeps one open during a review.

export const REVIEW_SOCKET = "countersign-review.sock";

export function isInsideReviewer({ COUNTERSIGN_REVIEW_SOCKET: path }: Variables): boolean {
  try {
    return path !== undefined && basename(path) === REVIEW_SOCKET && lstatSync(path).isSocket();
  } catch {
    return false;
  }
}
