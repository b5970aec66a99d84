import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { readLog } from "@/server/engine/store/read-rows";
import { readEnv } from "@/server/env";
import { type LiveAccess, withLiveAccess } from "@/server/features/records/operator/live-access";
import { ADMIN, type Json, KEY, type RestCaller } from "@/test/harness/caller";
import { freshDatabase } from "@/test/harness/databases";
import { runCommand, type Variables } from "@/test/harness/processes";
import { type Acknowledged, LEFT_PARKED, PLAN_MARK } from "./crowd";
import { backupFile } from "./faults";
import type { Page } from "./page";
import { until } from "./processes";
import type { World } from "./world";

type Run = { id: string; title: string; status: string; waiting_on: string; items: number; events: Json[] };

const hasNoRepeat = (values: unknown[]) => new Set(values).size === values.length;

/** Retries are due in up to minutes, so time is moved on for them. A job that was lost stays lost. */
export function drainJobs(world: World): Promise<unknown> {
  const text = `WITH hurried AS (UPDATE pgboss.job SET start_after = now() WHERE state < 'active' AND start_after > now())
    SELECT FROM pgboss.job WHERE state <= 'active' LIMIT 1`;
  return inDatabase(world, (db) =>
    until("every job is done", 60, async () => (await db.query({ text })).length === 0),
  );
}

function inDatabase<T>({ variables }: World, work: (db: LiveAccess) => Promise<T>): Promise<T> {
  const { DATABASE_URL, folder } = readEnv(variables);
  return withLiveAccess({ url: DATABASE_URL, folder }, work);
}

async function readRuns(db: LiveAccess): Promise<Run[]> {
  const rows = await db.query<Omit<Run, "events">>({
    text: `SELECT id, head::json->>'title' AS title, status, waiting_on,
      (SELECT count(*)::int FROM inbox_items WHERE run_id = runs.id AND closed_at IS NULL) AS items FROM runs`,
  });
  const runs: Run[] = [];
  for (const row of rows) {
    const events = [];
    for await (const { data } of readLog(db, row.id)) events.push(JSON.parse(data));
    runs.push({ ...row, events });
  }
  return runs;
}

async function assertVerified(variables: Variables): Promise<void> {
  const { failed, all } = await runCommand(["verify"], variables);
  assert(!failed, all);
}

/** Into the other kind of database where that is quick. */
async function assertBackupRestores(world: World): Promise<void> {
  if (!existsSync(backupFile(world))) return;
  const { variables, remove } = await freshDatabase("server");
  try {
    const { failed, all } = await runCommand(["restore", backupFile(world)], variables);
    assert(!failed, all);
    await assertVerified(variables);
  } finally {
    await remove();
  }
}

export async function assertInvariants(
  world: World,
  acknowledged: Acknowledged[],
  person: RestCaller,
  page: Page,
) {
  const runs = await inDatabase(world, readRuns);
  const byId = new Map(runs.map((run) => [run.id, run]));
  assert(hasNoRepeat(runs.map(({ title }) => title)), "a run was created twice");
  for (const { run_id, what, matches } of acknowledged) {
    const times = byId.get(run_id)?.events.filter(matches).length ?? 0;
    assert.equal(times, 1, `${what} of run ${run_id} was acknowledged, and is there ${times} times`);
  }

  let resent = 0;
  for (const { id, title, status, waiting_on, items, events } of runs) {
    const reportsBefore = (index: number, trace: number) =>
      events.slice(0, index).filter((event) => event.type === "report_filed" && event.trace === trace).length;
    const judged = events.flatMap(({ type, round, trace }, index) => {
      if (type === "verdict_given") return `revision ${round.revision}`;
      return type === "validation_given" ? `trace ${trace}, report ${reportsBefore(index, trace)}` : [];
    });
    assert(hasNoRepeat(judged), `a verdict took effect twice in run ${id}`);
    const left = title.startsWith(LEFT_PARKED);
    assert.deepEqual(
      { id, waiting_on, items },
      { id, waiting_on: left ? "person" : "nobody", items: left ? 1 : 0 },
    );
    if (!left) continue;
    assert.equal(status, "parked");
    // A crash between sending and noting it sends it again, under the id by which a receiver knows it.
    const alarms = world.accepted.get(`${id} round_cap`) ?? [];
    assert.equal(new Set(alarms).size, 1, `run ${id} raised ${new Set(alarms).size} alarms`);
    resent += alarms.length - 1;
  }

  const idsOf = (items: Json[]) => String(items.map(({ id }) => id).sort());
  const inbox = idsOf((await person.get("/inbox?view=all&limit=1000")).items);
  await until("the open page shows the inbox as it is", 15, () => idsOf(page.items) === inbox);
  await Promise.all([assertVerified(world.variables), assertBackupRestores(world)]);
  for (const { logFile } of world.replicas) {
    const log = readFileSync(logFile, "utf8");
    for (const secret of [KEY, ADMIN.password, PLAN_MARK, "cst_"])
      assert(!log.includes(secret), `${logFile} holds ${secret}`);
  }
  return { runs: runs.length, alarms: runs.filter(({ status }) => status === "parked").length, resent };
}
