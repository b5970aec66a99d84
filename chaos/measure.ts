// `npm run chaos:measure`: the operator's commands on large runs, and what a runaway key costs everyone else.

import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Command, Option } from "commander";
import { Pool } from "undici";
import { bearer, KEY, type RestCaller, restCaller, signIn, UNATTENDED } from "@/test/harness/caller";
import { DATABASE_KINDS, type DatabaseKind, freshDatabase } from "@/test/harness/databases";
import { runCommand, ServerProcess, type Variables } from "@/test/harness/processes";
import { ANCHOR, brief } from "@/test/work";
import { until } from "./processes";

const flags = new Command("npm run chaos:measure --")
  .addOption(new Option("--database <kind>").choices(DATABASE_KINDS).default("embedded"))
  .option("--traces <counts...>", "the sizes of run to try", ["10000", "100000"])
  .parse()
  .opts<{ database: DatabaseKind; traces: string[] }>();

const FLOOD = { calls: 1000, seconds: 6 };
const PRINT_USAGE = `--import=data:text/javascript,process.on('exit',()=>console.error('usage',JSON.stringify(process.resourceUsage())))`;

/** Calls `probe` again and again during `work`, and says how long its answers took. */
async function timeDuring<T>(probe: () => Promise<unknown>, work: Promise<T>): Promise<[T, string]> {
  const times: number[] = [];
  let over = false;
  const result = work.finally(() => {
    over = true;
  });
  do {
    const start = performance.now();
    await probe();
    times.push(Math.round(performance.now() - start));
    await sleep(50);
  } while (!over);
  times.sort((a, b) => a - b);
  return [await result, `median ${times[times.length >> 1]} ms, worst ${times.at(-1)} ms`];
}

async function withServer(work: (url: string, person: RestCaller, variables: Variables) => Promise<void>) {
  const { variables, remove } = await freshDatabase(flags.database);
  const server = await new ServerProcess({ ...variables, ...UNATTENDED }).start();
  await work(server.url, await signIn(server.url), variables).finally(() => server.stop().then(remove));
}

async function largeRun(traces: number, url: string, person: RestCaller, variables: Variables) {
  const agent = bearer(url, KEY);
  const run = await agent.post("/runs", { scope: "tasks", anchor: ANCHOR });
  for (let made = 0; made < traces; made += 1000) {
    const children = Array.from({ length: 1000 }, (_, index) => ({ brief: brief(`Task ${made + index}`) }));
    await agent.post(`/traces/${run.root_trace_id}/children`, { children });
  }
  const file = (name: string) => join(variables.COUNTERSIGN_DATA, name);
  const target = await freshDatabase(flags.database);
  for (const words of [
    ["verify"],
    ["backup", file("backup")],
    ["restore", file("backup"), "--replace"],
    ["export", run.id, "-o", file("run.md")],
    ["export", run.id, "-o", file("run.jsonl")],
    ["import", file("run.jsonl")],
  ]) {
    const env = { ...(words[0] === "restore" ? target.variables : variables), NODE_OPTIONS: PRINT_USAGE };
    const [{ failed, all, durationMs }, inbox] = await timeDuring(
      () => person.get("/inbox"),
      runCommand(words, env),
    );
    if (failed) throw new Error(all);
    const { maxRSS, userCPUTime } = JSON.parse(/usage (.*)/.exec(all)?.[1] ?? "");
    const name = `${words[0]}${words.at(-1).endsWith(".md") ? " (Markdown)" : ""}`;
    console.log(
      `${traces} traces, ${name}: ${(durationMs / 1000).toFixed(1)} s (${(userCPUTime / 1e6).toFixed(1)} s of CPU), ${maxRSS >> 10} MB; inbox ${inbox}`,
    );
  }
  console.log(
    `${traces} traces: a backup of ${statSync(file("backup")).size >> 20} MB, an export of ${statSync(file("run.jsonl")).size >> 20} MB`,
  );
  await target.remove();
}

async function runawayKey(url: string, person: RestCaller) {
  const project = await person.post("/projects", { name: "Other" });
  const made = await person.post(`/projects/${project.id}/keys`, { name: "Other" });
  const other = bearer(url, made.key);
  const connections = new Pool(url);
  const runaway = restCaller(url, bearer(url, KEY).headers, connections);
  const body = { scope: "tasks", anchor: ANCHOR };
  const statuses: Record<string, number> = {};
  let flooding = true;
  const flood = Array.from({ length: FLOOD.calls }, async () => {
    while (flooding) {
      const { status } = await runaway.send("POST", "/runs", body);
      statuses[status] = (statuses[status] ?? 0) + 1;
    }
  });
  await until("the flood has all its connections", 120, () => statuses[200] > 2 * FLOOD.calls);
  for (const status of Object.keys(statuses)) statuses[status] = 0;
  const window = sleep(FLOOD.seconds * 1000);
  const [[, inbox], [, command]] = await Promise.all([
    timeDuring(() => person.get("/inbox"), window),
    timeDuring(() => other.post("/runs", body), window),
  ]);
  const answered = Object.values(statuses).reduce((sum, count) => sum + count, 0);
  flooding = false;
  await Promise.all(flood);
  const rate = Math.round(answered / FLOOD.seconds);
  console.log(
    `One key with ${FLOOD.calls} commands at once (${rate} a second, statuses ${Object.keys(statuses)}): inbox ${inbox}; another project's command ${command}`,
  );
  await connections.destroy();
}

await withServer(runawayKey);
for (const traces of flags.traces) await withServer((...server) => largeRun(Number(traces), ...server));
