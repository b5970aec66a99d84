import { VENDOR_VARIABLES } from "@/local/vendor-variables";
import { LIMITS } from "@/server/protocol/limits";
import { plural } from "@/server/protocol/text";
import type { CheckResult } from "@/server/protocol/work/evidence";
import type { Checkout } from "./checkout";
import { redirectsGit } from "./git";
import { type Baseline, excuseHidden, look, view } from "./look";
import { OWN_TOKEN, ownSecrets, secretMasker } from "./mask";
import { shownPath } from "./paths";
import { type Ending, GRACE_MS, runCommand, SHELL_NAME } from "./run-command";
import { diffTrees, type Edit, editTree, listTree } from "./trees";
import { within } from "./within";

export type CheckOptions = {
  /** The time limit of each check. */
  seconds: number;
  /** The `Date.now()` by which all must be over. */
  deadline?: number;
  /** Ends the running check, and rejects with the signal's reason. */
  signal?: AbortSignal;
  onStart?(command: string): void;
};

const SHORTEST_TRY_MS = 1000;
const NOTE_CHARACTERS = 300;
const CHANGED_FILES_BYTES = 40_000;

function checkEnvironment(): NodeJS.ProcessEnv {
  const secrets = ownSecrets();
  const reviewersKeys = Object.values(VENDOR_VARIABLES).flatMap(({ keys }) => keys);
  const env = { ...process.env, CI: "true" } as NodeJS.ProcessEnv;
  for (const [name, value = ""] of Object.entries(env)) {
    const holdsSecret = value.search(OWN_TOKEN) >= 0 || secrets.some((secret) => value.includes(secret));
    if (name.startsWith("COUNTERSIGN_") || reviewersKeys.includes(name) || holdsSecret || redirectsGit(name))
      delete env[name];
  }
  return env;
}

type Verdict = { outcome: CheckResult["outcome"]; note?: string };

function judge(
  { exitCode, killedBy, timedOut, error }: Ending,
  printed: string,
  seconds: number,
  hurried: boolean,
): Verdict {
  if (error) return { outcome: "not_started", note: `It could not start: ${error.message}` };
  if (timedOut && hurried)
    return {
      outcome: "not_started",
      note: "It was ended early: there was no time left to give it its full limit.",
    };
  if (timedOut) return { outcome: "timed_out", note: `It was ended after ${plural(seconds, "second")}.` };
  if (exitCode === null) return { outcome: "failed", note: `It was ended by ${killedBy}.` };
  if (exitCode === 0) return { outcome: "passed" };
  // A shell answers 127 for a missing command, 126 for one that it may not run, and 2 for bad syntax.
  const shellSaidSo = printed.trimEnd().split("\n").at(-1)?.startsWith(`${SHELL_NAME}: `);
  return { outcome: shellSaidSo && [2, 126, 127].includes(exitCode) ? "not_started" : "failed" };
}

/** Puts the files that checks created into the base. An edit to any other file is left for the next look. */
async function setAside(checkout: Checkout, baseline: Baseline, edits: Edit[]): Promise<Baseline> {
  if (edits.length === 0) return baseline;
  const written = new Set(baseline.writtenByChecks);
  const inBase = await listTree(checkout, baseline.base);
  const theirs = edits.filter(({ path, before }) => written.has(path) || (!before && !inBase.has(path)));
  for (const { path, after } of theirs) after ? written.add(path) : written.delete(path);
  const files = new Map(theirs.map(({ path, after }) => [path, after]));
  const [base, seen] = await Promise.all([
    editTree(checkout, baseline.base, files),
    editTree(checkout, baseline.seen, files),
  ]);
  return { ...baseline, base, seen, writtenByChecks: [...written].sort() };
}

/** Runs the commands in turn, in the checkout's root. Like `readChange`, it leaves the turn open. */
export async function runChecks(
  checkout: Checkout,
  earlier: Baseline,
  commands: string[],
  { seconds, deadline = Infinity, signal, onStart }: CheckOptions,
): Promise<{ baseline: Baseline; checks: CheckResult[] }> {
  const checks: CheckResult[] = [];
  if (commands.length === 0) return { baseline: { ...earlier, turnOpen: true }, checks };
  const lookStart = Date.now();
  let { baseline, now } = await look(checkout, { ...earlier, turnOpen: true });
  // A check must still be ended, and its changes read and set aside, before the deadline.
  const lastMoment = deadline - GRACE_MS.exit - GRACE_MS.output - 3 * (Date.now() - lookStart);
  const [env, mask] = [checkEnvironment(), secretMasker()];

  for (const command of commands) {
    signal?.throwIfAborted();
    const limitMs = Math.min(seconds * 1000, lastMoment - Date.now());
    const hurried = limitMs < seconds * 1000;
    if (hurried && limitMs < SHORTEST_TRY_MS) {
      const output = "There was no time left to run it.";
      checks.push({
        command,
        outcome: "not_started",
        exit_code: null,
        duration_ms: 0,
        output,
        changed_files: [],
      });
      continue;
    }
    onStart?.(command);
    signal?.throwIfAborted();
    const start = performance.now();
    const ending = await runCommand(command, { cwd: checkout.root, env, limitMs, signal });
    const duration_ms = Math.round(performance.now() - start);
    signal?.throwIfAborted();

    const before = now.tree;
    now = await view(checkout, baseline.began.time, baseline.filters);
    const changed = (await diffTrees(checkout, before, now.tree)).map(({ path }) => shownPath(path));
    const changed_files = within(changed, LIMITS.signs, CHANGED_FILES_BYTES);
    const printed = ending.output.text(LIMITS.outputCharacters - NOTE_CHARACTERS, mask);
    const { outcome, note } = judge(ending, printed, seconds, hurried);
    const more = changed.length - changed_files.length;
    const notes = [note, more > 0 && `It changed ${plural(more, "more file")} than are named.`].filter(
      Boolean,
    );
    const output = notes.length > 0 ? `${printed.trimEnd()}\n[${notes.join(" ")}]`.trimStart() : printed;
    const exit_code = ending.timedOut ? null : ending.exitCode;
    checks.push({ command, outcome, exit_code, duration_ms, output, changed_files });
  }
  baseline = await setAside(checkout, baseline, await diffTrees(checkout, baseline.seen, now.tree));
  return { baseline: { ...baseline, hidden: excuseHidden(baseline, now.hidden) }, checks };
}
