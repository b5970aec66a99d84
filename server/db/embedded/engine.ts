import { type ChildProcess, fork } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PACKAGE_ROOT } from "@/local/package-root";
import { log } from "@/server/log";

/** A socket's whole path may have about 100 bytes, so it cannot live in the data folder. */
const LONGEST_TEMPORARY_FOLDER = 60;
const STOP_GRACE_MS = 10_000;

export const socketsFolder = () =>
  Buffer.byteLength(tmpdir()) > LONGEST_TEMPORARY_FOLDER ? "/tmp" : tmpdir();

const PROGRAM = import.meta.filename.endsWith(".ts")
  ? { path: join(import.meta.dirname, "child.ts"), execArgv: ["--import", "tsx"] }
  : { path: join(import.meta.dirname, "database.js"), execArgv: [] };

type Child = { process: ChildProcess /** Its last words, or how it ended. */; ended: Promise<string> };

function startChild(parameters: string[]): Child {
  const child = fork(PROGRAM.path, parameters, {
    cwd: PACKAGE_ROOT,
    // PostgreSQL has its own memory, and leaves JavaScript little garbage.
    execArgv: ["--max-semi-space-size=2", ...PROGRAM.execArgv],
    // It needs none of the server's secrets. The threshold makes glibc give back the WebAssembly compiler's memory.
    env: { NODE_ENV: "production", TMPDIR: process.env.TMPDIR, MALLOC_MMAP_THRESHOLD_: "131072" },
    stdio: ["pipe", "ignore", "pipe", "ipc"],
  });
  let said = "";
  child.stderr?.setEncoding("utf8").on("data", (text) => {
    said = (said + text).slice(-2000);
  });
  const ended = once(child, "close").then(
    ([code, signal]) => said.trim() || `it ended with ${signal ?? `status ${code}`}`,
    (error: Error) => error.message,
  );
  return { process: child, ended };
}

/** In a process of its own, because initdb's memory is never given back. */
export async function createDatabase(folder: string): Promise<void> {
  const child = startChild([folder]);
  const cause = await child.ended;
  if (child.process.exitCode !== 0) throw new Error(`Cannot create the database in ${folder}: ${cause}`);
}

/** False if the child ends first. */
function saysReady({ process: child }: Child): Promise<boolean> {
  return new Promise((resolve) => {
    const settle = (ready: boolean) => {
      child.off("message", yes).off("close", no);
      resolve(ready);
    };
    const yes = () => settle(true);
    const no = () => settle(false);
    child.on("message", yes).on("close", no);
  });
}

/** The child process that serves a database folder. After it has ended, the next `ready` starts another. */
export class Engine {
  readonly socketFolder = join(socketsFolder(), `countersign-${randomBytes(6).toString("hex")}`);
  /** The name that pg expects. */
  readonly #socket = join(this.socketFolder, ".s.PGSQL.5432");
  #child: Child | undefined;
  #checking: Promise<void> | undefined;
  #stopped = false;

  constructor(private readonly folder: string) {}

  /** Resolves when the socket takes connections. */
  ready(): Promise<void> {
    this.#checking ??= this.#startUnlessAlive().finally(() => {
      this.#checking = undefined;
    });
    return this.#checking;
  }

  /** The only way to interrupt a query. What was committed is recovered from the write-ahead log. */
  kill(): void {
    this.#child?.process.kill("SIGKILL");
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    const overdue = setTimeout(() => this.kill(), STOP_GRACE_MS);
    this.#child?.process.send("stop", (error) => error && this.kill());
    await this.#child?.ended;
    clearTimeout(overdue);
    rmSync(this.socketFolder, { recursive: true, force: true });
  }

  /** It has to be asked: a dying child's socket closes before its end is reported. */
  async #isAlive(child: Child): Promise<boolean> {
    // Some systems clear out old temporary files, sockets included.
    if (!child.process.connected || !existsSync(this.#socket)) return false;
    child.process.send("ready?", (error) => error && this.kill());
    return saysReady(child);
  }

  async #startUnlessAlive(): Promise<void> {
    if (this.#child) {
      if (await this.#isAlive(this.#child)) return;
      this.kill();
      log.error({ cause: await this.#child.ended }, "The embedded database stopped; restarting it");
    }
    if (this.#stopped) throw new Error("The database is closed.");

    // The socket has no authentication, so only the owner may enter its folder.
    rmSync(this.socketFolder, { recursive: true, force: true });
    mkdirSync(this.socketFolder, { mode: 0o700 });
    const child = startChild([this.folder, this.#socket]);
    this.#child = child;
    if (await saysReady(child)) return;
    this.#child = undefined;
    throw new Error(`Cannot open the database in ${this.folder}: ${await child.ended}`);
  }
}
