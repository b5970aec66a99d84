import type { z } from "zod";
import type { Range } from "@/client/coverage/range";
import { startBaseline } from "@/client/evidence/baseline";
import { boundSigns, describeEdits, signsIn } from "@/client/evidence/change";
import { type Checkout, resolveName } from "@/client/evidence/checkout";
import { shownPath } from "@/client/evidence/paths";
import { runChecks } from "@/client/evidence/run-checks";
import { diffTrees } from "@/client/evidence/trees";
import { unreadUnder } from "@/client/evidence/unread";
import { requireNoSecret } from "@/client/signing/allowances";
import { tryParseJson } from "@/server/protocol/text";
import { Evidence } from "@/server/protocol/work/evidence";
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

export async function checkCommit(
  checkout: Checkout,
  { checks, prepare, ...options }: CheckPlan,
): Promise<CheckResults> {
  requireNoSecret(checks);
  const tree = (await resolveName(checkout, "HEAD^{tree}")) ?? checkout.emptyTree;
  let { baseline } = await startBaseline(checkout);
  for (const command of prepare) {
    const [step] = (await runChecks(checkout, baseline, [command], options)).checks;
    if (step && step.outcome !== "passed")
      throw new Error(`The checks could not be prepared: ${checkText(step)}.\n${step.output}`);
    ({ baseline } = await startBaseline(checkout, { filters: baseline.filters }));
  }
  const changed = (await diffTrees(checkout, tree, baseline.seen)).find(({ before }) => before);
  if (changed && checks.length > 0)
    throw new Error(
      `${shownPath(changed.path)} differs from the commit, so the checks would be of other code. Commit it, or put it back.`,
    );
  return { result: tree, checks: (await runChecks(checkout, baseline, checks, options)).checks };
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
