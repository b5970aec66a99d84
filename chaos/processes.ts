import { type ChildProcess, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { closeSync, openSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { PACKAGE_ROOT } from "@/local/package-root";

export type Variables = Record<string, string>;

const COMMAND = join(PACKAGE_ROOT, "bin", "countersign.js");
const running = new Set<ChildProcess>();
process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
});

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

/** Below the range that the system hands out, so that nothing takes it while its server is down. */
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

/** It may have ended by itself a moment ago. */
export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}

export function startLogged(program: string, words: string[], env: Variables, logFile: string): ChildProcess {
  const log = openSync(logFile, "a");
  const child = spawn(program, words, {
    env: { PATH: process.env.PATH, ...env },
    stdio: ["ignore", log, log],
  });
  closeSync(log);
  running.add(child);
  return child.on("exit", () => running.delete(child));
}

export async function end(child: ChildProcess, how: NodeJS.Signals): Promise<void> {
  if (running.has(child)) await Promise.all([once(child, "exit"), child.kill(how)]);
}

export function countersign(words: string[], env: Variables) {
  return execa(process.execPath, [COMMAND, ...words], {
    env,
    extendEnv: false,
    reject: false,
    all: true,
    timeout: 300_000,
  });
}

/** The built server, as it is shipped. */
export class Replica {
  readonly url: string;
  private child!: ChildProcess;

  constructor(
    readonly variables: Variables,
    readonly logFile: string,
  ) {
    this.url = `http://127.0.0.1:${variables.PORT}`;
  }

  get pid(): number {
    return this.child.pid as number;
  }

  start(): void {
    this.child = startLogged(process.execPath, [COMMAND, "serve"], this.variables, this.logFile);
  }

  stop(how: NodeJS.Signals): Promise<void> {
    return end(this.child, how);
  }

  async health(): Promise<number | undefined> {
    return (await fetch(`${this.url}/api/health`).catch(() => undefined))?.status;
  }

  healthy(): Promise<boolean> {
    return until(`${this.url} is healthy`, 90, async () => {
      if (!running.has(this.child)) throw new Error(`A server ended by itself. See ${this.logFile}`);
      return (await this.health()) === 200;
    });
  }

  async restart(how: NodeJS.Signals): Promise<void> {
    await this.stop(how);
    this.start();
    await this.healthy();
  }
}
