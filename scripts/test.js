import { existsSync } from "node:fs";
import { join } from "node:path";
import { installDependencies } from "./dependencies.js";
import { fail, installed, ROOT, readJson, run } from "./run.js";
import { buildStages } from "./stages.js";
import { installTestPrograms } from "./test-programs.js";

installTestPrograms();
installDependencies();
await buildStages();

const report = "test-results/report.json";
// Only the lack of the samples excuses a skipped test.
const strict = process.env.CI && existsSync(join(ROOT, "..", "shared", "samples"));
function refuseSkipped(count) {
  if (strict && count > 0) fail(`${count} tests were skipped, and here all of them must run.`);
}

run(installed("vitest"), ["run", "--reporter=default", "--reporter=json", `--outputFile.json=${report}`]);
const { numTotalTests, numPassedTests } = readJson(report);
refuseSkipped(numTotalTests - numPassedTests);

run(installed("playwright"), ["test", "--reporter=list,json"], {
  env: { PLAYWRIGHT_JSON_OUTPUT_FILE: report },
});
refuseSkipped(readJson(report).stats.skipped);
