// What the hook adds to a review: `npx tsx bench/hook.ts [SAMPLES]`, after `npm run build`.
// A real server on the embedded database, with a scripted reviewer that approves at once.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { availableParallelism, cpus, loadavg } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { createClient } from "@/client/index";
import { PACKAGE_ROOT } from "@/local/package-root";
import { startMockModels } from "@/test/mock-models";
import { KEY, startTestServer } from "@/test/server";

const SAMPLES = Number(process.argv[2] ?? 40);
const WARM_UP = 5;

const models = await startMockModels();
const server = await startTestServer(models.variables("openai:gpt-scripted"), "embedded");
const client = createClient({ url: server.url, key: KEY });
const env = { COUNTERSIGN_DATA: server.app.env.folder.root };
const plan = () => `# Plan ${randomUUID()}\n\n${"1. Add the column, then fill it in batches.\n".repeat(100)}`;

function node(words: string[], input = ""): Promise<string> {
  const child = spawn(process.execPath, words, { env, stdio: ["pipe", "pipe", "inherit"] });
  child.stdin.end(input);
  return text(child.stdout);
}

const STEPS = {
  bare: () => node(["-e", "0"]),
  async review() {
    if (!(await client.gatePlan({ plan: plan() })).approved) throw new Error("The plan was not approved.");
  },
  async hook() {
    const event = {
      session_id: randomUUID(),
      hook_event_name: "PreToolUse",
      tool_name: "ExitPlanMode",
      tool_input: { plan: plan() },
    };
    const answer = await node(
      [join(PACKAGE_ROOT, "bin", "countersign.js"), "hook", "claude", "--auto"],
      JSON.stringify(event),
    );
    if (!answer.includes('"allow"')) throw new Error(`The hook did not allow: ${answer}`);
  },
};

// The steps take turns, so that a busy moment slows all three alike.
const times = new Map<string, number[]>();
for (let sample = -WARM_UP; sample < SAMPLES; sample++) {
  for (const [name, step] of Object.entries(STEPS)) {
    const start = performance.now();
    await step();
    if (sample >= 0) times.set(name, [...(times.get(name) ?? []), performance.now() - start]);
  }
}
await server.stop();
await models.close();

const median = (name: string) => times.get(name)?.toSorted((a, b) => a - b)[SAMPLES >> 1] ?? Number.NaN;
const added = median("hook") - median("review");
console.log(`Node ${process.version}, ${availableParallelism()} × ${cpus()[0]?.model}, load ${loadavg()[0]}; medians of ${SAMPLES}
A bare node start           ${median("bare").toFixed(1)} ms
A review through the API    ${median("review").toFixed(1)} ms
A review through the hook   ${median("hook").toFixed(1)} ms
The hook adds               ${added.toFixed(1)} ms, or ${(added / median("bare")).toFixed(2)} bare starts (the target is at most 2)`);
