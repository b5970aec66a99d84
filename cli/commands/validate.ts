import { connect } from "@/cli/connect";
import { coverageDetails } from "@/cli/output/coverage-text";
import { paragraphs } from "@/cli/output/run-text";
import { note, oneLine, print, printJson } from "@/cli/output/terminal";
import { validationReport } from "@/cli/output/validation-text";
import { parseFile } from "@/cli/plans/read-text";
import { type CheckPlan, checkCommit, parseResults, requireResultsFor } from "@/cli/validate/commit-evidence";
import { validateChange } from "@/cli/validate/validate-change";
import { readRange } from "@/client/coverage/range";
import { describeCheckout } from "@/client/evidence/checkout";
import { readAllowances } from "@/client/signing/allowances";
import { requireCheckout, requireRepository } from "@/client/signing/find-checkout";

type ValidateFlags = {
  base?: string;
  check?: string[];
  pullRequest?: string;
  request?: string;
  branch?: string;
  author?: string;
  checksOnly?: boolean;
  results?: string;
  sendCode?: boolean;
  timeout: number;
  json?: boolean;
};

export async function validate(flags: ValidateFlags): Promise<number> {
  const { check: checks = [], pullRequest: url, request, author } = flags;
  const plan = (seconds: number): CheckPlan => ({
    ...{ checks, prepare: [], seconds },
    onStart: (command) => note(`Running \`${oneLine(command)}\`…`),
  });
  if (flags.checksOnly) {
    const checkout = await requireRepository(process.cwd());
    printJson(await checkCommit(checkout, plan(readAllowances(checkout).seconds)));
    return 0;
  }
  if (!url || !request)
    throw new Error("Give --pull-request with its address, and --request with its description.");

  const client = connect();
  const checkout = await requireCheckout(process.cwd(), client.connection(), flags.sendCode);
  const range = await readRange(checkout, { base: flags.base, head: "HEAD" });
  const results =
    flags.results && requireResultsFor(await parseFile(flags.results, parseResults), range, checks);
  const branch = flags.branch ?? (await describeCheckout(checkout)).branch;
  const validation = await validateChange({
    ...{ client, checkout, range, checks, timeoutSeconds: flags.timeout },
    pullRequest: { url, branch, description: request, author },
    runChecks: async () => results || checkCommit(checkout, plan(readAllowances(checkout).seconds)),
  });

  const { exitCode, headline, detail, url: link } = validationReport(validation);
  if (flags.json) printJson({ signed: validation.coverage.signed, ...validation });
  else {
    print(headline, exitCode === 0 ? "green" : "red");
    const rest = detail === null ? coverageDetails(validation.coverage) : paragraphs(detail, link);
    if (rest) print(`\n${rest}`);
  }
  return exitCode;
}
