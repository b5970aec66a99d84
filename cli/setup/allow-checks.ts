import { isCancel, multiselect } from "@clack/prompts";
import { indented, note, oneLine, print } from "@/cli/output/terminal";
import { startBaseline } from "@/client/evidence/baseline";
import type { Checkout } from "@/client/evidence/checkout";
import { proposeChecks } from "@/client/evidence/propose-checks";
import { runChecks } from "@/client/evidence/run-checks";
import { readAllowances, requireNoSecret, saveAllowances } from "@/client/signing/allowances";
import { LIMITS } from "@/server/protocol/limits";
import { checkText } from "@/server/protocol/work/wording";

/** An agent's shell has no terminal. */
export const isInteractive = Boolean(process.stdin.isTTY && process.stdout.isTTY);

export const WHAT_ALLOWING_MEANS =
  "A check runs as you, outside the agent's sandbox and without asking, whenever an agent says that it is done. It runs whatever the agent has written into the tests and scripts.";

const SHOWN_LINES = 15;

/** Those that the repository's files suggest, and that are not allowed yet. */
export function proposedChecks(checkout: Checkout): string[] {
  const { checks } = readAllowances(checkout);
  return proposeChecks(checkout.root).filter((command) => !checks.includes(command));
}

/** Undefined where the person backs out. */
export async function chooseChecks(proposed: string[]): Promise<string[] | undefined> {
  const chosen = await multiselect({
    message: "Which checks may run in this repository?",
    options: proposed.map((value) => ({ value })),
    initialValues: proposed,
    required: false,
  });
  return isCancel(chosen) ? undefined : chosen;
}

/** Tries each command once, and allows those that start. False if one did not. */
export async function allowChecks(checkout: Checkout, commands: string[]): Promise<boolean> {
  requireNoSecret(commands);
  const { checks: known, seconds } = readAllowances(checkout);
  if (new Set([...known, ...commands]).size > LIMITS.checks)
    throw new Error(`A repository has at most ${LIMITS.checks} checks.`);
  const { baseline } = await startBaseline(checkout, {});
  const onStart = (command: string) => note(`Trying \`${oneLine(command)}\`…`);
  const { checks } = await runChecks(checkout, baseline, [...new Set(commands)], { seconds, onStart });
  const started = checks.filter(({ outcome }) => outcome !== "not_started").map(({ command }) => command);
  saveAllowances(checkout, { checks: [...new Set([...readAllowances(checkout).checks, ...started])] });

  for (const check of checks) {
    const { outcome, output, changed_files } = check;
    if (outcome === "passed") print(`Allowed: ${checkText(check)}.`, "green");
    else if (outcome === "not_started") print(`Not allowed: ${checkText(check)}.`, "red");
    else
      print(
        `Allowed, but ${checkText(check)}. No work is signed while it fails, unless a person waives it.`,
        "yellow",
      );
    if (outcome !== "passed" && output.trim())
      print(indented(output.trim().split("\n").slice(-SHOWN_LINES).join("\n")));
    if (changed_files.length > 0)
      print(`It changed ${changed_files.slice(0, SHOWN_LINES).map(oneLine).join(", ")}.`, "yellow");
  }
  return started.length === checks.length;
}
