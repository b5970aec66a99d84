// Times GET /insights over 1,000 and 100,000 runs, and what counting costs. The reviewers are scripted.
// Usage: npx tsx bench/insights.ts [server|embedded]
import type { DatabaseKind } from "@/test/harness/databases";
import { startTestServer } from "@/test/harness/in-process";
import { approve, refuse, startMockModels } from "@/test/harness/models";

const REAL = 100;
const models = await startMockModels();
models.script(({ prompt }) => (prompt.includes("Risky") ? refuse("No way back") : approve(prompt)));
const server = await startTestServer(
  models.variables("openai:gpt-test,anthropic:claude-test"),
  (process.argv[2] ?? "server") as DatabaseKind,
);
const sql = (text: string, ...values: unknown[]) =>
  server.app.db.query<Record<string, number>>({ text, values });

/** Copies of the real runs with their events, spread evenly over the past year. */
async function copyUpTo(total: number) {
  const [{ have }] = await sql("SELECT count(*)::int AS have FROM runs");
  for (let left = total - have; left > 0; left -= 2000) {
    await sql(
      `WITH real AS (SELECT * FROM runs WHERE id = ANY($1::uuid[])),
       copy AS MATERIALIZED (
         SELECT real.*, (lpad(to_hex((extract(epoch FROM now() - random() * interval '365 days') * 1000)::bigint), 12, '0')
           || '7' || left(md5(random()::text), 19))::uuid AS new_id FROM real, generate_series(1, $2::int)),
       heads AS (
         INSERT INTO runs (id, project_id, sequence, hash, scope, status, waiting_on, generation, head, plan)
         SELECT new_id, project_id, sequence, hash, scope, status, waiting_on, 0, replace(head, id::text, new_id::text), plan FROM copy)
       INSERT INTO events SELECT new_id, events.sequence, events.hashes, data FROM copy JOIN events ON run_id = copy.id`,
      ids,
      Math.min(left, 2000) / REAL,
    );
  }
}

/** The median of 61 calls, after 100 to warm up. */
async function medianMs(path: string) {
  const times: number[] = [];
  for (let turn = 0; turn < 161; turn++) {
    const started = performance.now();
    await server.agent.get(path);
    times.push(performance.now() - started);
  }
  return Number(
    times
      .slice(100)
      .sort((left, right) => left - right)[30]
      .toFixed(1),
  );
}

const ids: string[] = [];
for (let n = 0; n < REAL; n++) {
  const author = { model: ["claude-a", "claude-b", "gpt-a"][n % 3] };
  const run = await server.agent.post("/runs", { scope: "plan", plan: `Risky ${n}`, author, wait: 20 });
  await server.agent.post(`/runs/${run.id}/plans`, { plan: `Risky still ${n}`, wait: 20 });
  await server.agent.post(`/runs/${run.id}/plans`, { plan: "Fine", wait: 20 });
  ids.push(run.id);
}

await server.restart({ COUNTERSIGN_WORKER: "off" });
for (const runs of [1000, 100_000]) {
  await copyUpTo(runs);
  await server.restart({ COUNTERSIGN_WORKER: "off" });
  const [{ uncounted }] = await sql(
    "SELECT ((SELECT count(*) FROM runs) - (SELECT count(*) FROM tallies))::int AS uncounted",
  );
  const [cpu, started] = [process.cpuUsage(), performance.now()];
  while (!(await server.agent.get("/insights")).complete);
  const { user, system } = process.cpuUsage(cpu);
  const elapsed = performance.now() - started;
  const [{ bytes, events }] = await sql(`SELECT (SELECT avg(sequence)::float FROM runs) AS events,
    (pg_total_relation_size('tallies') + pg_total_relation_size('totals') + pg_total_relation_size('spot_checks'))::float AS bytes`);
  const quarter = new Date(Date.now() - 89 * 86_400_000).toISOString().slice(0, 10);
  console.log({
    runs: (await server.agent.get("/insights")).runs,
    events_per_run: events,
    all_time_ms: await medianMs("/insights"),
    ninety_days_ms: await medianMs(`/insights?from=${quarter}`),
    runs_behind_ms: await medianMs("/insights/runs?figure=refusals"),
    counting_elapsed_ms_per_run: Number((elapsed / uncounted).toFixed(3)),
    counting_node_cpu_ms_per_run: Number(((user + system) / 1000 / uncounted).toFixed(3)),
    bytes_per_run: Math.round(bytes / runs),
  });
}
await server.stop();
await models.close();
