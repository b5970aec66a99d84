import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PACKAGE_ROOT } from "@/local/package-root";
import { log } from "@/server/log";

/** A socket's whole path may have about 100 bytes, so it cannot live in the data folder. */
const LONGEST_TEMPORARY_FOLDER = 60;
const STOP_GRACE_MS = 10_000;

const PROGRAM = import.meta.filename.endsWith(".ts")
  ? { path: join(import.meta.dirname, "child.ts"), execArgv: ["--import", "tsx"] }
  : { path: join(import.meta.dirname, "database.js"), execArgv: [] };

type Child = { process: ChildProcess /** Its last words, or how it ended. */; ended: Promise<string> };

function startChild(parameters: string[]): Child {
  const child = fork(PROGRAM.path, parameters, {
    cwd: PACKAGE_ROOT,
    execArgv: PROGRAM.execArgv,
    // It needs none of the server's secrets.
    env: { NODE_ENV: "production", TMPDIR: process.env.TMPDIR },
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

/** The child process that serves a database folder. After it has ended, the next `ready` starts another. */
export class Engine {
  readonly socketFolder = mkdtempSync(
    join(Buffer.byteLength(tmpdir()) > LONGEST_TEMPORARY_FOLDER ? "/tmp" : tmpdir(), "countersign-"),
  );
  #running: { child: Child; ready: Promise<void> } | undefined;
  #stopped = false;

  constructor(private readonly folder: string) {}

  get pid(): number | undefined {
    return this.#running?.child.process.pid;
  }

  async ready(): Promise<void> {
    if (this.#stopped) throw new Error("The database is closed.");
    this.#running ??= this.#start();
    return this.#running.ready;
  }

  /** The only way to interrupt a query. What was committed is recovered from the write-ahead log. */
  kill(): void {
    this.#running?.child.process.kill("SIGKILL");
    this.#running = undefined;
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    const child = this.#running?.child;
    const overdue = setTimeout(() => this.kill(), STOP_GRACE_MS);
    child?.process.send("stop", (error) => error && this.kill());
    await child?.ended;
    clearTimeout(overdue);
    rmSync(this.socketFolder, { recursive: true, force: true });
  }

  #start() {
    // The socket has no authentication, so only the owner may enter its folder. The name is the one pg expects.
    const socket = join(this.socketFolder, ".s.PGSQL.5432");
    rmSync(this.socketFolder, { recursive: true, force: true });
    mkdirSync(this.socketFolder, { mode: 0o700 });

    const child = startChild([this.folder, socket]);
    const ready = new Promise<void>((resolve, reject) => {
      child.process.once("message", () => {
        resolve();
        child.ended.then((cause) => this.#stopped || log.error({ cause }, "The embedded database stopped"));
      });
      child.ended.then((cause) => {
        if (this.#running?.child === child) this.#running = undefined;
        reject(new Error(`Cannot open the database in ${this.folder}: ${cause}`));
      });
    });
    return { child, ready };
  }
}
