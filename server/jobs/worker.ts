import { setMaxListeners } from "node:events";
import { log } from "@/server/log";
import type { App, JobSlots } from "@/server/services/context";
import { HEARTBEAT_SECONDS, type Job, type NewJob, type QueueName, type Release } from "@/server/store/queue";
import { HANDLERS, SWEEPS } from "./handlers";

const POLL_MS = 1000;
/** How often to look for other projects' jobs behind one project's backlog, while there were none last time. */
const LOOK_BEHIND_MS = 250;
const NAMES = Object.keys(HANDLERS) as QueueName[];

const INTERRUPTED: Release = { failed: false, seconds: 0 };
const FAILED: Release = { failed: true, seconds: 0 };
/** A full disk is no fault of the job's. */
const DISK_FULL: Release = { failed: false, seconds: 10 };

type Lane = {
  /** Slots taken, by jobs that run or are about to. */
  busy: number;
  running: Map<string, Promise<void>>;
  /** Jobs may be waiting in the database, and new ones must not overtake them. */
  backlog: boolean;
  fetching: Promise<void> | null;
  /** How many jobs each project has running. */
  projects: Map<string, number>;
  lastServed?: string | null;
  lookBehindAt: number;
};

function newLane(): Lane {
  return {
    busy: 0,
    running: new Map(),
    backlog: false,
    fetching: null,
    projects: new Map(),
    lookBehindAt: 0,
  };
}

function countRunning({ projects }: Lane, { project_id }: Job, change: 1 | -1): void {
  if (!project_id) return;
  const count = (projects.get(project_id) ?? 0) + change;
  if (count > 0) projects.set(project_id, count);
  else projects.delete(project_id);
}

/** Runs jobs: at once where a commit of this process hands them over, otherwise as it finds them. */
export class Worker implements JobSlots {
  private readonly lanes = Object.fromEntries(NAMES.map((name) => [name, newLane()])) as Record<
    QueueName,
    Lane
  >;
  private readonly stopping = new AbortController();
  private readonly timers: NodeJS.Timeout[] = [];
  /** Jobs that the database may hold to be running here, and that are not. */
  private readonly dropped = new Map<string, Release>();
  private automatic = false;
  private started = 0;

  /** The app is read lazily, because it holds this worker. */
  constructor(private readonly app: () => App) {}

  start(): void {
    const { env, changes } = this.app();
    setMaxListeners(0, this.stopping.signal);
    this.every((HEARTBEAT_SECONDS * 1000) / 3, () => this.touchRunning());
    this.every(POLL_MS, () => this.handBack());
    this.automatic = env.COUNTERSIGN_WORKER;
    if (!this.automatic) return;
    const poll = () => Promise.all(NAMES.map((name) => this.fetch(name)));
    this.every(POLL_MS, poll);
    changes.onSignal("jobs", poll);
    for (const sweep of SWEEPS) this.every(sweep.everySeconds * 1000, () => sweep.run(this.app()));
    poll();
  }

  claim(jobs: NewJob[]): void {
    for (const job of jobs) {
      const lane = this.lanes[job.name];
      job.claimed =
        this.automatic && job.delay_seconds === 0 && !lane.backlog && this.freeSlots(job.name) > 0;
      if (job.claimed) lane.busy++;
    }
  }

  settle(jobs: NewJob[], committed: boolean): void {
    for (const job of jobs.filter(({ claimed }) => claimed)) {
      if (committed) this.run(job);
      else {
        this.lanes[job.name].busy--;
        // A commit whose answer was lost may have landed.
        this.dropped.set(job.id, INTERRUPTED);
      }
    }
    const waiting = committed ? jobs.filter((job) => !job.claimed && job.delay_seconds === 0) : [];
    for (const { name } of waiting) this.lanes[name].backlog = true;
    if (waiting.length > 0) this.app().changes.signal("jobs");
  }

  /** Runs what is due and waits for it, for a caller on a schedule. Returns how many jobs that was. */
  async runDue(): Promise<number> {
    const before = this.started;
    for (const sweep of SWEEPS) await sweep.run(this.app());
    let round: number;
    do {
      round = this.started;
      await Promise.all(NAMES.map((name) => this.fetch(name)));
      await this.allRunning();
    } while (this.started > round);
    return this.started - before;
  }

  /** Cuts running jobs short and hands them back, so that the next process starts them at once. */
  async stop(): Promise<void> {
    this.automatic = false;
    for (const timer of this.timers) clearInterval(timer);
    this.stopping.abort();
    await Promise.all(NAMES.map((name) => this.lanes[name].fetching));
    await this.allRunning();
    await this.handBack();
  }

  /** Their missing heartbeats would bring them back too, but only after many seconds. */
  private async handBack(): Promise<void> {
    for (const how of new Set(this.dropped.values())) {
      const ids = [...this.dropped].flatMap(([id, each]) => (each === how ? id : []));
      await this.app().queue.release(ids, how);
      for (const id of ids) this.dropped.delete(id);
    }
  }

  private allRunning() {
    return Promise.all(NAMES.flatMap((name) => [...this.lanes[name].running.values()]));
  }

  private freeSlots(name: QueueName): number {
    return HANDLERS[name].slots(this.app()) - this.lanes[name].busy;
  }

  private every(ms: number, work: () => Promise<unknown>): void {
    let busy = false;
    const tick = async () => {
      if (busy) return;
      busy = true;
      await work().catch((error) => log.warn({ err: error }, "Background work failed"));
      busy = false;
    };
    this.timers.push(setInterval(tick, ms));
  }

  private async touchRunning(): Promise<void> {
    for (const name of NAMES) {
      const ids = [...this.lanes[name].running.keys()];
      if (ids.length > 0) await this.app().queue.touch(name, ids);
    }
  }

  private fetch(name: QueueName): Promise<void> {
    const lane = this.lanes[name];
    lane.backlog = true;
    lane.fetching ??= this.fillSlots(name)
      .catch((error) => log.warn({ err: error }, "Could not fetch jobs"))
      .finally(() => {
        lane.fetching = null;
      });
    return lane.fetching;
  }

  private async fillSlots(name: QueueName): Promise<void> {
    const lane = this.lanes[name];
    while (lane.backlog && !this.stopping.signal.aborted) {
      const free = this.freeSlots(name);
      if (free <= 0) return;
      lane.backlog = false;
      const overtaking = await this.fetchBehindBusiest(name, free);
      const jobs = overtaking.length > 0 ? overtaking : await this.app().queue.fetch(name, free);
      lane.backlog ||= overtaking.length > 0 || jobs.length === free;
      lane.busy += jobs.length;
      for (const job of jobs) this.run(job);
    }
  }

  /** A free slot goes first to a project that holds less than its share, so one project's flood holds up only itself. */
  private async fetchBehindBusiest(name: QueueName, free: number): Promise<Job[]> {
    const lane = this.lanes[name];
    if (performance.now() < lane.lookBehindAt) return [];
    const share = HANDLERS[name].slots(this.app()) / (lane.projects.size + 1);
    const busiest = [...lane.projects].flatMap(([id, running]) => (running >= share ? id : []));
    // Where every slot came free at once, nobody holds any, and the last to be served stands back.
    const except = lane.projects.size === 0 && lane.lastServed ? [lane.lastServed] : busiest;
    if (except.length === 0) return [];
    const jobs = await this.app().queue.fetch(name, free, except);
    if (jobs.length === 0) lane.lookBehindAt = performance.now() + LOOK_BEHIND_MS;
    return jobs;
  }

  private run(job: Job): void {
    const lane = this.lanes[job.name];
    this.started++;
    lane.lastServed = job.project_id;
    countRunning(lane, job, 1);
    const done = this.handle(job).finally(() => {
      lane.busy--;
      countRunning(lane, job, -1);
      lane.running.delete(job.id);
      if (this.automatic && lane.backlog) this.fetch(job.name);
    });
    lane.running.set(job.id, done);
  }

  private async handle<Name extends QueueName>(job: Job<Name>): Promise<void> {
    const app = this.app();
    const { signal } = this.stopping;
    let started = false;
    try {
      // A model is not paid for an answer that could not be kept. An alarm still goes out.
      if (job.name !== "alarm") app.db.assertWritable();
      started = true;
      await HANDLERS[job.name as Name].run(app, job, signal);
    } catch (error) {
      if (signal.aborted || !started) {
        this.dropped.set(job.id, started ? INTERRUPTED : DISK_FULL);
        return;
      }
      log.warn({ err: error, job: job.name, failures: (job.failures ?? 0) + 1 }, "A job failed");
      await app.queue.fail(job as Job).catch(() => this.dropped.set(job.id, FAILED));
    }
  }
}
