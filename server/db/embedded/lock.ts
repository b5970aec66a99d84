import { closeSync, openSync } from "node:fs";
import { waitForLock } from "fs-native-extensions";

// These are the operating system's locks: they end with their process, however it ends, and never go stale.

type Unlock = () => void;

export async function lockWhenFree(path: string): Promise<Unlock> {
  const descriptor = openSync(path, "a", 0o600);
  await waitForLock(descriptor);
  return () => closeSync(descriptor);
}
