import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa, type Options, type ResultPromise } from "execa";
import { PACKAGE_ROOT } from "@/local/package-root";

export const COMMAND = join(PACKAGE_ROOT, "bin", "countersign.js");
export type Variables = Record<string, string | undefined>;

/** A child process gets `variables`, and none of this machine's own settings. */
function isolated(variables: Variables) {
  const { PATH, NEXT_DIST_DIR } = process.env;
  return { env: { PATH, NEXT_DIST_DIR, ...variables }, extendEnv: false, reject: false };
}

type RunOptions = Pick<Options, "cwd" | "input" | "timeout" | "reject">;

/** Runs the built command to its end. A failure is in the result, and is not thrown. */
export function runCommand(words: string[], variables: Variables, options: RunOptions = {}) {
  const defaults = { ...isolated(variables), input: "", all: true as const, timeout: 300_000 };
  return execa(process.execPath, [COMMAND, ...words], { ...defaults, ...options });
}

type ProcessOptions = {
  /** The program and its arguments. The default is the built `countersign serve`. */
  program?: string[];
  cwd?: string;
  onLine?(line: string, stream: "stdout" | "stderr"): void;
};

/** A server in a process of its own, which is killed at the latest when this process ends. */
export class ServerProcess {
  /** Known once it is ready, unless PORT is given. It stays the same over restarts. */
  url: string | undefined;
  /** The lines of standard error, from all its starts. */
  readonly log: string[] = [];
  /** Standard output since the last start. */
  printed = "";
  private child: ResultPromise | undefined;

  constructor(
    readonly variables: Variables,
    private readonly options: ProcessOptions = {},
  ) {
    if (Number(variables.PORT)) this.url = `http://127.0.0.1:${variables.PORT}`;
  }

  get pid(): number {
    return this.child.pid;
  }

  get isRunning(): boolean {
    return this.child?.exitCode === null && this.child.signalCode === null;
  }

  /** Starts the process, without waiting for it to be ready. */
  launch(): void {
    const { program = [process.execPath, COMMAND, "serve"], cwd = PACKAGE_ROOT, onLine } = this.options;
    this.printed = "";
    this.child = execa(program[0], program.slice(1), {
      ...isolated({ PORT: "0", ...this.variables, ...(this.url && { PORT: new URL(this.url).port }) }),
      cwd,
      stdin: "ignore",
      buffer: false,
      killSignal: "SIGKILL",
    });
    for (const stream of ["stdout", "stderr"] as const) {
      createInterface(this.child[stream]).on("line", (line) => {
        if (stream === "stdout") this.printed += `${line}\n`;
        else this.log.push(line);
        onLine?.(line, stream);
      });
    }
  }

  /** Resolves once it has printed where it runs. */
  async ready(): Promise<void> {
    const address = () => /running at (\S+)/.exec(this.printed)?.[1];
    while (!address()) {
      const ended = await Promise.race([once(this.child.stdout, "data").then(() => null), this.child]);
      if (ended) throw new Error(`The server ended: ${this.log.join("\n")}`);
    }
    this.url ??= address();
  }

  async start(): Promise<this> {
    this.launch();
    await this.ready();
    return this;
  }

  async stop(signal: NodeJS.Signals = "SIGTERM") {
    this.child?.kill(signal);
    const ended = await this.child;
    return { exitCode: ended?.exitCode, signal: ended?.signal, stderr: this.log.join("\n") };
  }

  async restart(signal?: NodeJS.Signals): Promise<void> {
    await this.stop(signal);
    await this.start();
  }
}

/** The built `countersign demo`, on a port that it chooses. Ctrl+C is `stop("SIGINT")`. */
export const startDemoProcess = (variables: Variables = {}) =>
  new ServerProcess({ PORT: "", ...variables }, { program: [process.execPath, COMMAND, "demo"] }).start();
