import { closeSync, openSync } from "node:fs";
import { createRequire } from "node:module";

/** Takes the operating system's lock, which ends with its process and never goes stale. Gives the way to unlock. */
export function lockIfFree(path: string): (() => void) | undefined {
  // Required here, because a native addon cannot go into the command's bundle.
  const native: { tryLock(descriptor: number): boolean } = createRequire(import.meta.url)(
    "fs-native-extensions",
  );
  const descriptor = openSync(path, "a", 0o600);
  if (native.tryLock(descriptor)) return () => closeSync(descriptor);
  closeSync(descriptor);
}
