import { howToSign } from "@/cli/output/coverage-text";
import { indented } from "@/cli/output/terminal";
import { validationReport } from "@/cli/output/validation-text";
import { middleCut } from "@/cli/output/work-text";
import {
  type CheckResults,
  checkCommit,
  parseResults,
  requireResultsFor,
} from "@/cli/validate/commit-evidence";
import { validateChange } from "@/cli/validate/validate-change";
import { CoverFinder } from "@/client/coverage/cover-finder";
import { readCoverage } from "@/client/coverage/coverage";
import { openCheckout } from "@/client/evidence/checkout";
import { within } from "@/client/evidence/within";
import { createClient } from "@/client/index";
import { LIMITS } from "@/server/protocol/limits";
import { messageOf } from "@/server/protocol/text";
import { checkText } from "@/server/protocol/work/wording";
import { Clone } from "./clone";
import { readTarget } from "./event";
import { takeInputs } from "./inputs";
import { log, report, setOutputs } from "./report";

// Everything is imported here at once. A check can rewrite this package's files, so none is loaded after one has run.

const FOR_A_FORK =
  "A fork's change is not validated here, since anyone can open one. A maintainer can read it, and push it to a branch of this repository.";
/** The next job gets the results in one variable, which holds 128 KiB. */
const RESULTS_BYTES = 90_000;

function handedOn({ result, checks }: CheckResults): string {
  const share = Math.floor(RESULTS_BYTES / 2 / Math.max(checks.length, 1));
  const cut = checks.map((check) => ({
    ...check,
    output: middleCut(check.output, share / 2, "the job's log"),
    changed_files: within(check.changed_files, LIMITS.signs, share / 2),
  }));
  return JSON.stringify({ result, checks: cut });
}

async function check(): Promise<number> {
  const inputs = await takeInputs();
  const { url, key, checks, prepare, timeout: seconds } = inputs;
  const { GITHUB_EVENT_NAME = "", GITHUB_EVENT_PATH = "" } = process.env;
  const target = readTarget(GITHUB_EVENT_NAME, GITHUB_EVENT_PATH);
  const checkout = await openCheckout(process.cwd());
  if (!checkout)
    throw new Error(
      "There is no clone here. Put actions/checkout before this step, and give both the same `path`.",
    );
  const clone = new Clone(checkout, target, inputs.token);
  const range = await clone.readRange();
  const { pullRequest } = target;
  const mayValidate = pullRequest && !pullRequest.fromFork && !pullRequest.isClosed;
  const runChecks = () =>
    checkCommit(checkout, { checks, prepare, seconds, onStart: (command) => log(`Running ${command}`) });

  if (inputs.validate === "checks-only") {
    const results = mayValidate ? await clone.atHead(runChecks) : undefined;
    for (const check of results?.checks ?? []) log(`${checkText(check)}.\n${indented(check.output)}`);
    setOutputs({ results: results ? handedOn(results) : "" });
    return 0;
  }

  const client = createClient({ url, key });
  const look = () => readCoverage(new CoverFinder(checkout, range, client.attemptSource), checks);
  let coverage = await look();
  if (!coverage.signed && (await clone.deepen())) coverage = await look();
  if (coverage.signed || inputs.validate === "false" || !mayValidate) {
    const advice = inputs.validate === "true" && pullRequest?.fromFork ? FOR_A_FORK : howToSign(coverage);
    return report(
      validationReport({ coverage, work: null, failed_checks: [] }),
      coverage,
      coverage.signed ? undefined : advice,
    );
  }

  function readResults() {
    if (!inputs.results) throw new Error("`results` is empty. Look at the job that runs the checks.");
    return requireResultsFor(parseResults(inputs.results), range, checks);
  }
  const validation = await clone.atHead(() =>
    validateChange({
      ...{ client, checkout, range, checks, timeoutSeconds: seconds },
      pullRequest: { ...pullRequest, author: inputs.author },
      runChecks: inputs.results === "none" ? runChecks : async () => readResults(),
    }),
  );
  return report(validationReport(validation), validation.coverage);
}

export function checkPullRequest(): Promise<number> {
  return check().catch((error) => {
    const [headline = "", ...rest] = messageOf(error).split("\n");
    return report({ exitCode: 2, headline, detail: rest.join("\n"), url: null });
  });
}
