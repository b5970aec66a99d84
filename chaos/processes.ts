import { randomInt } from "node:crypto";
import { once } from "node:events";
import { openSync, readdirSync, readFileSync, writeSync } from "node:fs";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { restCaller } from "@/test/harness/caller";
import { ServerProcess, type Variables } from "@/test/harness/processes";

/** Polls until `check` gives something, and throws `what` after the deadline. */
export async function until<T>(
  what: string,
  seconds: number,
  check: () => T | Promise<T>,
): Promise<NonNullable<T>> {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    const result = await check();
    if (result) return result;
    if (Date.now() > deadline) throw new Error(`Not within ${seconds} s: ${what}`);
    await sleep(25);
  }
}

/** A port below the range that the system hands out, so that nothing takes it while its server is down. */
export async function freePort(): Promise<number> {
  const port = randomInt(15_000, 30_000);
  const probe = createServer().listen(port, "127.0.0.1");
  const isFree = await once(probe, "listening").catch(() => false);
  await new Promise((resolve) => probe.close(resolve));
  return isFree ? port : freePort();
}

export function childrenOf(parent: number): number[] {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      return Number(/\) \S (\d+)/.exec(readFileSync(`/proc/${pid}/stat`, "utf8"))?.[1]) === parent
        ? Number(pid) || []
        : [];
    } catch {
      return [];
    }
  });
}

/** Does nothing if the process has ended already. */
export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}

/** Appends each line to `file`, which is kept after a failure. */
export function logTo(file: string) {
  const descriptor = openSync(file, "a");
  return (line: string) => void writeSync(descriptor, `${line}\n`);
}

/** The built server on a fixed port. It counts as ready whenever its health check passes. */
export class Replica extends ServerProcess {
  constructor(
    variables: Variables,
    readonly logFile: string,
  ) {
    super(variables, { onLine: logTo(logFile) });
  }

  async health(): Promise<number | undefined> {
    return (
      await restCaller(this.url, {})
        .send("GET", "/api/health")
        .catch(() => undefined)
    )?.status;
  }

  override async ready(): Promise<void> {
    await until(`${this.url} is healthy`, 90, async () => {
      if (!this.isRunning) throw new Error(`A server ended by itself. See ${this.logFile}`);
      return (await this.health()) === 200;
    });
  }
}
