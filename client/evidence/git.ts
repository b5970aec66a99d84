import { spawn } from "node:child_process";
import type { Variables } from "@/local/data-folder";

/** A way to call git: where, and with what in place of the user's settings. */
export type GitContext = { folder: string; variables?: Variables; settings?: Record<string, string> };

type Options = {
  input?: string | Buffer;
  /** Exit codes that are an answer and no fault. The output is then what was printed so far. */
  answers?: number[];
  /** Stops after this many bytes. */
  enough?: number;
  onWarning?(text: string): void;
};

export class GitError extends Error {
  constructor(
    message: string,
    readonly exitCode: number | null = null,
  ) {
    super(message);
  }
}

export class LostObject extends GitError {
  constructor(cause: string) {
    super(
      `Git no longer has a file's earlier version, so the change cannot be read. \`git gc\` may have removed it, or a partial clone never fetched it (${cause}).`,
    );
  }
}

const LOST =
  /bad (?:tree )?object|unable to read (?:tree|[0-9a-f]{40})|not a tree object|failed to unpack tree/i;
const TIME_LIMIT_MINUTES = 5;
/** These say where git and its settings are, or who the user is. The others can point git at other files. */
const HARMLESS = /^GIT_(?:CONFIG_(?!PARAMETERS)|EXEC_PATH$|SSL_|SSH|AUTHOR_|COMMITTER_|CEILING_DIRECTORIES$)/;

export const redirectsGit = (name: string) => name.startsWith("GIT_") && !HARMLESS.test(name);

function environment({ variables, settings }: GitContext): NodeJS.ProcessEnv {
  const env = { ...process.env };
  for (const name in env) if (redirectsGit(name) || name.startsWith("COUNTERSIGN_")) delete env[name];
  Object.assign(env, {
    LC_ALL: "C",
    GIT_OPTIONAL_LOCKS: "0",
    GIT_NO_REPLACE_OBJECTS: "1",
    // A partial clone would otherwise fetch what it lacks.
    GIT_ALLOW_PROTOCOL: "none",
    ...variables,
  });
  let count = Number(env.GIT_CONFIG_COUNT ?? 0);
  for (const [key, value] of Object.entries({
    "core.fsmonitor": "",
    "core.hooksPath": "/dev/null",
    ...settings,
  })) {
    env[`GIT_CONFIG_KEY_${count}`] = key;
    env[`GIT_CONFIG_VALUE_${count++}`] = value;
  }
  return { ...env, GIT_CONFIG_COUNT: String(count) };
}

export function gitBytes(context: GitContext, words: string[], options: Options = {}): Promise<Buffer> {
  const { input = "", answers = [], enough = Infinity, onWarning } = options;
  return new Promise((resolve, reject) => {
    const child = spawn("git", ["-C", context.folder, ...words], { env: environment(context) });
    const chunks: Buffer[] = [];
    let [size, said] = [0, ""];
    function end(outcome: Buffer | Error) {
      clearTimeout(timer);
      child.kill("SIGKILL");
      child.stdout.destroy();
      child.stderr.destroy();
      outcome instanceof Error ? reject(outcome) : resolve(outcome);
    }
    const timer = setTimeout(
      () => end(new GitError(`git ${words[0]} did not end within ${TIME_LIMIT_MINUTES} minutes.`)),
      TIME_LIMIT_MINUTES * 60_000,
    );
    child.stdout.on("data", (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size >= enough) end(Buffer.concat(chunks));
    });
    child.stderr.setEncoding("utf8").on("data", (text) => {
      said = (said + text).slice(-2000);
    });
    child.once("error", (error: NodeJS.ErrnoException) =>
      end(
        error.code === "ENOENT" ? new GitError("git was not found. Install it, or add it to PATH.") : error,
      ),
    );
    child.once("close", (code, signal) => {
      const cause = said.trim() || `it ended with ${signal ?? `code ${code}`}`;
      if (code !== 0 && !answers.includes(code ?? -1))
        return end(
          LOST.test(cause) ? new LostObject(cause) : new GitError(`git ${words[0]} failed: ${cause}`, code),
        );
      if (said) onWarning?.(said);
      end(Buffer.concat(chunks));
    });
    // Git may end without reading all of it, and its exit code then says why.
    child.stdin.on("error", () => {});
    child.stdin.end(typeof input === "string" ? Buffer.from(input, "latin1") : input);
  });
}

/** Input and output have one character for each byte, so that a name in any encoding survives. */
export async function git(context: GitContext, words: string[], options?: Options): Promise<string> {
  return (await gitBytes(context, words, options)).toString("latin1").replace(/\n$/, "");
}

export const splitLines = (output: string) => output.split("\n").filter(Boolean);
export const splitNul = (output: string) => output.split("\0").slice(0, -1);
export const joinLines = (items: string[]) => items.map((item) => `${item}\n`).join("");
export const joinNul = (items: string[]) => items.map((item) => `${item}\0`).join("");
