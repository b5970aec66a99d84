const lastInLine = new Map<string, Promise<unknown>>();

/** Runs `work` once all earlier work under the same name has finished. */
export function withLock<T>(name: string, work: () => Promise<T>): Promise<T> {
  const mine = lastInLine.get(name)?.then(work) ?? work();
  const leave = () => lastInLine.get(name) === done && lastInLine.delete(name);
  const done: Promise<unknown> = mine.then(leave, leave);
  lastInLine.set(name, done);
  return mine;
}
