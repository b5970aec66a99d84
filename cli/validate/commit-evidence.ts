import { readFileSync } from "node:fs";
import type { z } from "zod";
import type { Range } from "@/client/coverage/range";
import { startBaseline } from "@/client/evidence/baseline";
import { boundSigns, describeEdits, signsIn } from "@/client/evidence/change";
import { type Checkout, resolveName } from "@/client/evidence/checkout";
import type { Filters } from "@/client/evidence/filters";
import { onDisk, shownPath } from "@/client/evidence/paths";
import { runChecks } from "@/client/evidence/run-checks";
import { diffTrees, idOf, isRegular, modeOf, writeBlob } from "@/client/evidence/trees";
import { unreadUnder } from "@/client/evidence/unread";
import { requireNoSecret } from "@/client/signing/allowances";
import { tryParseJson } from "@/server/protocol/text";
import { type CheckResult, Evidence } from "@/server/protocol/work/evidence";
import { checkText } from "@/server/protocol/work/wording";

// Evidence of the commit that is checked out. Files that the job has left beside it are no part of it.

/** What one job can hand to another, so that the job which holds the key runs none of the change's code. */
export const CheckResults = Evidence.pick({ result: true, checks: true });
export type CheckResults = z.infer<typeof CheckResults>;

export type CheckPlan = {
  checks: string[];
  /** Commands such as `npm ci`, which must pass first and are no part of the evidence. */
  prepare: string[];
  seconds: number;
  onStart(command: string): void;
};

export async function describeCommit(
  checkout: Checkout,
  { baseTree, base, tree, edits }: Range,
  commands: string[],
) {
  const { baseline } = await startBaseline(checkout, { ref: base ?? undefined });
  const { files, files_left_out } = await describeEdits(checkout, edits, unreadUnder(checkout, baseline));
  const signs = boundSigns(await signsIn(checkout, files, commands));
  return { base: baseTree, result: tree, files, files_left_out, signs };
}

/** `seen` is the working folder's tree. */
async function requireUnchanged(checkout: Checkout, tree: string, seen: string, since: string | undefined) {
  for (const { path, before, after } of await diffTrees(checkout, tree, seen)) {
    // Git shows a file as changed where it was committed with line ends that its attributes now convert.
    const isAsCommitted = async () =>
      isRegular(before) &&
      isRegular(after) &&
      modeOf(before) === modeOf(after) &&
      (await writeBlob(checkout, readFileSync(onDisk(checkout.root, path)))) === idOf(before);
    if (!before || (await isAsCommitted())) continue;
    const advice = since ? `\`${since}\` changed it.` : "Commit it, or put it back.";
    throw new Error(
      `${shownPath(path)} differs from the commit, so a check would be of other code. ${advice}`,
    );
  }
}

export async function checkCommit(
  checkout: Checkout,
  { checks, prepare, ...options }: CheckPlan,
): Promise<CheckResults> {
  requireNoSecret(checks);
  const result = (await resolveName(checkout, "HEAD^{tree}")) ?? checkout.emptyTree;
  const results: CheckResult[] = [];
  let filters: Filters | undefined;
  for (const command of checks.length > 0 ? [...prepare, ...checks] : []) {
    const { baseline } = await startBaseline(checkout, { filters });
    filters = baseline.filters;
    await requireUnchanged(checkout, result, baseline.seen, results.at(-1)?.command);
    results.push(...(await runChecks(checkout, baseline, [command], options)).checks);
    const failed = results.slice(0, prepare.length).find(({ outcome }) => outcome !== "passed");
    if (failed) throw new Error(`The checks could not be prepared: ${checkText(failed)}.\n${failed.output}`);
  }
  return { result, checks: results.slice(prepare.length) };
}

export function parseResults(text: string): CheckResults {
  const results = CheckResults.safeParse(tryParseJson(text)).data;
  if (!results) throw new Error("these are not the results of a checks-only run");
  return results;
}

export function requireResultsFor(results: CheckResults, { tree }: Range, commands: string[]): CheckResults {
  if (results.result !== tree)
    throw new Error("The checks' results are of another commit. Run them again on this one.");
  const missing = commands.find((command) => !results.checks.some((check) => check.command === command));
  if (missing) throw new Error(`The checks' results lack \`${missing}\`. Name the same checks in both jobs.`);
  return results;
}
