import { PgBoss } from "pg-boss";
import { v7 as uuid } from "uuid";
import type { Database } from "@/server/db/database";
import { prepared, Sql } from "@/server/db/sql";
import { log } from "@/server/log";

/** How many outages a job comes after; of the last, the models asked and their vendors' Retry-After, in seconds. */
export type Postponed = { outages: number; waits_for?: string[]; retry_after?: number };

/** Each job names what it is for, so that running it twice takes effect once. */
export type Job<Data extends object = object> = {
  id: string;
  name: string;
  data: Data & { run_id: string };
  project_id?: string | null;
  /** Starts that threw, or during which the server went down. */
  failures?: number;
};

/** `claimed`: this process has a free slot and starts it as soon as it is committed. */
export type NewJob = Job & { delay_seconds: number; claimed: boolean };

/** A queue's name is stored with its jobs, so it never changes. */
export function defineQueue<Data extends { run_id: string }>(name: string) {
  const job = (data: Data, delay_seconds = 0): NewJob => ({
    id: uuid(),
    name,
    data,
    delay_seconds,
    claimed: false,
  });
  return { name, job };
}

const MOST_FAILURES = 5;

export function hasFailedTooOften({ failures = 0 }: Job): boolean {
  return failures >= MOST_FAILURES;
}

export const HEARTBEAT_SECONDS = 10;

/**
 * Writes to pg-boss's documented job table, so that a job is part of the statement that causes it. A claimed job
 * is written as running already, and starts without waiting for a poll. Jobs never run out of retries or grow too old.
 */
export function insertJobs(sql: Sql, jobs: NewJob[], guard = ""): string {
  const table = sql.table(jobs, {
    id: ["uuid", (job) => job.id],
    name: ["text", (job) => job.name],
    data: ["jsonb", (job) => JSON.stringify(job.data)],
    run_id: ["text", (job) => job.data.run_id],
    project_id: ["text", (job) => job.project_id],
    delay: ["float8", (job) => job.delay_seconds],
    claimed: ["boolean", (job) => job.claimed],
  });
  return `INSERT INTO pgboss.job (id, name, data, singleton_key, group_id, start_after, state, started_on, heartbeat_on, policy,
      heartbeat_seconds, expire_seconds, retry_limit, retry_delay, retry_backoff, retry_delay_max, keep_until)
    SELECT new.id, name, data, run_id, new.project_id, now() + make_interval(secs => delay),
      CASE WHEN claimed THEN 'active' ELSE 'created' END::pgboss.job_state,
      CASE WHEN claimed THEN now() END, CASE WHEN claimed THEN now() END, 'standard',
      ${HEARTBEAT_SECONDS}, 43200, 1000000000, 1, true, 60, now() + interval '100 years'
    FROM ${table} ${guard}`;
}

export function deleteJob(sql: Sql, job: Job): string {
  return `DELETE FROM pgboss.job WHERE name = ${sql.bind(job.name, "text")} AND id = ${sql.bind(job.id, "uuid")}`;
}

/** Whether a job's start counts as a failure, and how long until its next. */
export type Release = { failed: boolean; seconds: number };

export type HastenFilter = {
  /** Without these, every queue's jobs that wait for a model. */
  queues?: string[];
  /** Only the jobs that wait for one of these models. */
  answered?: string[];
  /** The models whose Retry-After still holds. */
  honoured: string[];
};

const ONCE_ALLOWED = "greatest(now(), created_on + make_interval(secs => (data->>'retry_after')::float8))";

function hastenTo(due: string): string {
  return `UPDATE pgboss.job SET start_after = ${due}
    WHERE state < 'active' AND start_after > now() AND start_after > ${due}`;
}

/** Makes due those of a run's jobs that were postponed while it could not go on. */
export function hastenJobsOfRun(sql: Sql, runId: string, queue: string): string {
  return `${hastenTo(ONCE_ALLOWED)} AND name = ${sql.bind(queue, "text")} AND singleton_key = ${sql.bind(runId, "text")}`;
}

async function startBoss(db: Database, names: string[], supervise: boolean): Promise<PgBoss> {
  const boss = new PgBoss({
    db: { executeSql: (text, values) => db.pool.query(text, values) },
    backend: db.kind === "embedded" ? "pglite" : "postgres",
    schedule: false,
    supervise,
    registerInstance: false,
    reindex: db.kind === "server",
    monitorVacuum: false,
    superviseIntervalSeconds: 2,
    monitorIntervalSeconds: 2,
    openTelemetry: { enabled: false },
  });
  boss.on("error", (error) => log.warn({ err: error }, "The job queue's upkeep failed"));
  await db.withStartupLock(async () => {
    await boss.start();
    for (const name of names) await boss.createQueue(name, { heartbeatSeconds: HEARTBEAT_SECONDS });
  });
  return boss;
}

export class Queue {
  private constructor(
    private readonly db: Database,
    private readonly boss: PgBoss,
    private readonly names: string[],
  ) {}

  static async start(db: Database, names: string[]): Promise<Queue> {
    const queue = new Queue(db, await startBoss(db, names, true), names);
    // With no other server on the database, whatever was running died with the last process.
    if ((await db.countServers()) === 0) await queue.release(null, { failed: true, seconds: 0 });
    return queue;
  }

  /** Creates the queue's tables, and touches no job. */
  static async install(db: Database, names: string[]): Promise<void> {
    await (await startBoss(db, names, false)).stop({ graceful: false, close: false });
  }

  async add(jobs: NewJob[]): Promise<void> {
    const sql = new Sql();
    await this.db.query(sql.statement(insertJobs(sql, jobs)));
  }

  /** The oldest first, passing over those of the projects in `except`. */
  async fetch(name: string, most: number, except: string[] = []): Promise<Job[]> {
    const jobs = await this.boss.fetch(name, { batchSize: most, ignoreGroups: except });
    return jobs.map(
      ({ id, data, groupId, retryCount }) =>
        ({ id, name, data, project_id: groupId, failures: retryCount }) as Job,
    );
  }

  async touch(name: string, ids: string[]): Promise<void> {
    await this.boss.touch(name, ids);
  }

  async finish(job: Job): Promise<void> {
    const sql = new Sql();
    await this.db.query(sql.statement(deleteJob(sql, job)));
  }

  /** pg-boss tries it again, with back-off. */
  async fail(job: Job): Promise<void> {
    await this.boss.fail(job.name, job.id);
  }

  /** Hands running jobs back: these, or with null all of them. pg-boss counts a failure where `started_on` stays. */
  async release(ids: string[] | null, { failed, seconds }: Release): Promise<void> {
    const text = `UPDATE pgboss.job SET state = 'created', started_on = CASE WHEN $3 THEN started_on END,
        heartbeat_on = NULL, start_after = now() + make_interval(secs => $4)
      WHERE name = ANY($1::text[]) AND state = 'active' AND ($2::uuid[] IS NULL OR id = ANY($2::uuid[]))`;
    await this.db.query({ text, values: [this.names, ids, failed, seconds] });
  }

  /** The commit does this too, but cannot see a job that another replica held at the same moment. */
  async hastenRun(runId: string, queue: string): Promise<void> {
    const sql = new Sql();
    await this.db.query(sql.statement(hastenJobsOfRun(sql, runId, queue)));
  }

  /** Makes postponed jobs due now, or as soon as their vendor allows. */
  async hasten({ queues, answered, honoured }: HastenFilter): Promise<void> {
    const due = `CASE WHEN data->'waits_for' <@ to_jsonb($3::text[]) THEN ${ONCE_ALLOWED} ELSE now() END`;
    const text = `${hastenTo(due)} AND name = ANY($1::text[]) AND ($4 OR data ? 'outages')
      AND ($2::text[] IS NULL OR data->'waits_for' ?| $2)`;
    await this.db.query(prepared(text, [queues ?? this.names, answered ?? null, honoured, !!queues]));
  }

  /** After the clock is set back, moves jobs back with it, so that none waits longer than it was meant to. */
  async followClock(): Promise<void> {
    const ahead = "(greatest(created_on, started_on, heartbeat_on) - now())";
    const times = ["created_on", "started_on", "heartbeat_on", "start_after"];
    const text = `UPDATE pgboss.job SET ${times.map((time) => `${time} = ${time} - ${ahead}`).join(", ")}
      WHERE name = ANY($1::text[]) AND state <= 'active' AND ${ahead} > interval '5 seconds'`;
    await this.db.query(prepared(text, [this.names]));
  }

  async stop(): Promise<void> {
    await this.boss.stop({ graceful: false, close: false });
  }
}
