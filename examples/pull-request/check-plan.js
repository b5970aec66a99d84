// Passes a pull request only where its plan file is, word for word, the approved revision.
//
//   node check-plan.js PLAN.md example/shop#41 [SECONDS]
import { readFile } from "node:fs/promises";
import { createClient, revisionOf } from "countersign/client";

// As `countersign review` exits.
const EXIT = {
  approved: 0,
  changes_requested: 1,
  other_text_approved: 1,
  waiting: 3,
  rejected: 4,
  stopped: 4,
};

const [file, pullRequest, seconds = 600] = process.argv.slice(2);
const countersign = createClient();

/** One run for each pull request, on whichever machine. A push that leaves the plan alone submits nothing. */
async function runFor(plan) {
  const run = await countersign.findRun(pullRequest);
  if (run && revisionOf(run, plan) === run.revision) return run;
  return countersign.createRun({ scope: "plan", plan, external_id: pullRequest });
}

try {
  const plan = await readFile(file, "utf8");
  const run = await countersign.waitForRun(await runFor(plan), { timeoutSeconds: Number(seconds) });
  const { outcome, open_findings } = await countersign.resultFor(run, plan);
  console.log(`${outcome}: ${run.url}`);
  // As JSON, so that no line of a finding can pass for a command to the CI system.
  for (const { id, severity, title, detail } of open_findings) {
    console.log(JSON.stringify({ id, severity, title, detail }));
  }
  process.exitCode = EXIT[outcome];
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
