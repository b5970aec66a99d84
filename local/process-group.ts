type Child = { pid?: number; kill(signal: NodeJS.Signals): unknown };

/** Signals a child that was started `detached`, and all that it started. */
export function signalGroup(child: Child, signal: NodeJS.Signals): void {
  if (child.pid === undefined) return;
  try {
    process.kill(-child.pid, signal);
  } catch {
    // The group has ended already, or this is Windows, which has none.
    child.kill(signal);
  }
}
