// Writes the backup and the export that every later version must open. Once released, never write them again.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { PACKAGE_ROOT } from "@/local/package-root";
import { BACKUP } from "@/server/features/records/backup";
import { startTestServer } from "@/test/harness/in-process";
import { hang, startMockModels } from "@/test/harness/models";
import { eventfulRun, operatorOn, scriptedJudge } from "@/test/records";

const command = new Command("npm run db:fixture --")
  .argument("[name]", "the fixture's name", `format-${BACKUP.version}`)
  .option("--replace", "write it again; only for one that was never released")
  .parse();
const path = join(PACKAGE_ROOT, "test", "fixtures", command.processedArgs[0]);
if (existsSync(`${path}.backup`) && !command.opts().replace)
  command.error(`${path}.backup exists. Give a new name.`);

const models = await startMockModels();
models.script((call) => (call.prompt.includes("A held plan") ? hang() : scriptedJudge(call)));
const server = await startTestServer(models.variables("compatible:scripted"));
try {
  await server.configure({ spot_check_percent: 0 });
  const operator = operatorOn(server.settings);
  const exported = await operator.export((await eventfulRun(server)).id);
  await operator.import(exported);
  await server.agent.post("/runs", { scope: "plan", plan: "A held plan" });
  writeFileSync(`${path}.jsonl`, exported);
  writeFileSync(`${path}.backup`, await operator.backup());
  console.log(`Wrote ${path}.backup and ${path}.jsonl`);
} finally {
  await server.stop();
  await models.close();
}
