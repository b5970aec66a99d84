import { closeSync, openSync } from "node:fs";
import { tryLock, waitForLock } from "fs-native-extensions";

// These are the operating system's locks: they end with their process, however it ends, and never go stale.

type Unlock = () => void;

export function lockIfFree(path: string): Unlock | undefined {
  const descriptor = openSync(path, "a", 0o600);
  if (tryLock(descriptor)) return () => closeSync(descriptor);
  closeSync(descriptor);
}

export async function lockWhenFree(path: string): Promise<Unlock> {
  const descriptor = openSync(path, "a", 0o600);
  await waitForLock(descriptor);
  return () => closeSync(descriptor);
}
