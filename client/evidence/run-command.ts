import { spawn } from "node:child_process";
import { signalGroup } from "@/local/process-group";
import { Output } from "./output";

/** The shell signs its own complaints with this, which tells them from those of a shell that a test started. */
export const SHELL_NAME = "countersign-check";
/** For a command to clean up after SIGTERM, and then for the last of its output. */
export const GRACE_MS = { exit: 1000, output: 250 };

/** The watchdog's pipe closes when this process ends, however that happens, and it then kills its group. */
const WATCHED = `(trap '' HUP INT TERM; read _ <&3; kill -s KILL 0) >/dev/null 2>&1 &
exec /bin/sh -c "$1" ${SHELL_NAME} 2>&1 3<&-`;

export type Ending = {
  output: Output;
  exitCode: number | null;
  killedBy: string | null;
  timedOut: boolean;
  /** Why not even the shell started. */
  error?: Error;
};

type Launch = { cwd: string; env: NodeJS.ProcessEnv; limitMs: number; signal?: AbortSignal };

/** Runs a command with no terminal and no input. Whatever it started ends with it. */
export function runCommand(command: string, { cwd, env, limitMs, signal }: Launch): Promise<Ending> {
  return new Promise((resolve) => {
    const child = spawn("/bin/sh", ["-c", WATCHED, SHELL_NAME, command], {
      cwd,
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore", "pipe"],
    });
    const ending: Ending = { output: new Output(), exitCode: null, killedBy: null, timedOut: false };
    const kill = () => signalGroup(child, "SIGKILL");
    let timer = setTimeout(
      () => {
        ending.timedOut = true;
        signalGroup(child, "SIGTERM");
        timer = setTimeout(kill, GRACE_MS.exit);
      },
      // A longer delay would fire at once.
      Math.min(limitMs, 2 ** 31 - 1),
    );
    function finish() {
      clearTimeout(timer);
      signal?.removeEventListener("abort", kill);
      for (const stream of child.stdio ?? []) stream?.destroy();
      resolve(ending);
    }
    signal?.addEventListener("abort", kill);
    child.stdout?.on("data", (chunk) => ending.output.add(chunk));
    child.once("error", (error) => {
      ending.error = error;
      finish();
    });
    child.once("exit", (exitCode, killedBy) => {
      Object.assign(ending, { exitCode, killedBy });
      clearTimeout(timer);
      kill();
      // A process that left the group could hold the pipe open for ever.
      timer = setTimeout(() => setImmediate(finish), GRACE_MS.output);
    });
    child.once("close", finish);
  });
}
