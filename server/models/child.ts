import { execa } from "execa";
import type { Variables } from "@/local/data-folder";
import { signalGroup } from "@/local/process-group";
import { kindFromText, MAX_REPLY_BYTES, ModelFailure } from "./backend";
import { withReviewSocket } from "./review-socket";

export type Launch = {
  file: string;
  args?: string[];
  shell?: boolean;
  cwd?: string;
  env: Variables;
  input: string;
  /** The program's own account of a failure, where it gives one as JSON. */
  failureIn?(output: string): string | undefined;
};

const running = new Set<() => void>();
process.once("exit", () => {
  for (const kill of running) kill();
});

/** Runs a program to its end and gives its standard output. Whatever it started ends with it. */
export function runChild(launch: Launch, signal: AbortSignal): Promise<string> {
  return withReviewSocket((mark) => run({ ...launch, env: { ...launch.env, ...mark } }, signal));
}

async function run(launch: Launch, signal: AbortSignal): Promise<string> {
  signal.throwIfAborted();
  const { file, args = [], failureIn, ...options } = launch;
  const child = execa(file, args, {
    ...options,
    extendEnv: false,
    detached: true,
    reject: false,
    maxBuffer: MAX_REPLY_BYTES,
  });
  function kill() {
    if (running.delete(kill)) signalGroup(child, "SIGKILL");
  }
  function abandon() {
    kill();
    // A process that left the group could hold these open for ever.
    child.stdout?.destroy();
    child.stderr?.destroy();
  }
  running.add(kill);
  child.once("exit", kill);
  signal.addEventListener("abort", abandon);
  const result = await child;
  signal.removeEventListener("abort", abandon);
  kill();

  const { stdout = "", stderr = "", exitCode, code } = result;
  if (!result.failed) return stdout;
  if (result.isMaxBuffer) throw new ModelFailure("lasting", "it printed more than 4 MB");
  if (code === "ENOENT") throw new ModelFailure("lasting", `the command "${file}" was not found`);
  if (code === "EACCES") throw new ModelFailure("lasting", `the command "${file}" may not be run`);

  // Some programs log their input, whose words must not pass for the cause.
  const stated = failureIn?.(stdout) ?? failureIn?.(stderr.slice(stderr.lastIndexOf("\n{\n") + 1));
  const said = stated ?? (stderr.trim() || stdout).replace(launch.input.trim(), "").trim();
  const lastLines = said.split("\n").slice(-12).join("\n");
  const ending =
    exitCode === undefined ? `ended with ${result.signal ?? code}` : `exited with code ${exitCode}`;
  // A shell answers 127 for a missing command and 126 for one that it may not run.
  const kind = exitCode === 126 || exitCode === 127 ? "lasting" : (kindFromText(lastLines) ?? "passing");
  throw new ModelFailure(kind, lastLines ? `it ${ending}: ${lastLines}` : `it ${ending}`);
}
