// Writes the backups and exports that every later version must open. Once released, never write them again.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { PACKAGE_ROOT } from "@/local/package-root";
import { eventfulWork } from "@/test/eventful-work";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import { hang, type Script, startMockModels } from "@/test/harness/models";
import { judgesWork, observedRuns } from "@/test/observed-runs";
import { eventfulRun, operatorOn, scriptedJudge } from "@/test/records";

const command = new Command("npm run db:fixture --")
  .argument("<name>", "the fixture's name, such as format-3")
  .option("--replace", "write it again; only for one that was never released")
  .parse();
const folder = join(PACKAGE_ROOT, "test", "fixtures");
const [name] = command.processedArgs;
if (existsSync(join(folder, `${name}.backup`)) && !command.opts().replace)
  command.error(`The fixture ${name} exists. Give a new name.`);

/** `fill` makes the runs, and returns the export of one. */
async function write(path: string, script: Script, fill: (server: TestServer) => Promise<string>) {
  const models = await startMockModels();
  models.script(script);
  const server = await startTestServer(models.variables("compatible:scripted"));
  try {
    await server.configure({ spot_check_percent: 0 });
    writeFileSync(`${path}.jsonl`, await fill(server));
    writeFileSync(`${path}.backup`, await operatorOn(server.settings).backup());
    console.log(`Wrote ${path}.backup and ${path}.jsonl`);
  } finally {
    await server.stop();
    await models.close();
  }
}

const holdsOnePlan: Script = (call) => (call.prompt.includes("A held plan") ? hang() : scriptedJudge(call));
await write(join(folder, name), holdsOnePlan, async (server) => {
  const operator = operatorOn(server.settings);
  const exported = await operator.export((await eventfulRun(server)).id);
  await operator.import(exported);
  await server.agent.post("/runs", { scope: "plan", plan: "A held plan" });
  return exported;
});

await write(join(folder, "work", name), judgesWork, async (server) => {
  const { id } = await eventfulWork(server, "Stored");
  const runs = observedRuns(server);
  await runs.submit(await runs.start());
  return operatorOn(server.settings).export(id);
});
