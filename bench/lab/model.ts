// The scripted model in a process of its own. It refuses every plan and passes every report, after DELAY_MS.
import { setTimeout as sleep } from "node:timers/promises";
import { refuse, type Script, startMockModels, validates } from "@/test/harness/models";

const delay = Number(process.env.DELAY_MS);
const REFUSAL = JSON.stringify(refuse("No rollback"));

const script: Script = async ({ prompt }) => {
  if (delay) await sleep(delay);
  return prompt.includes("BEGIN completion criteria") ? validates(prompt) : REFUSAL;
};
const models = await startMockModels({ keepCalls: false });
models.script(script, script);
console.log(`running at ${models.url}`);
