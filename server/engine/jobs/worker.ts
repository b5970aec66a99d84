import { setMaxListeners } from "node:events";
import type { App, Feature, JobHandler, JobSlots, Sweep } from "@/server/engine/app";
import { deleteOldSavedAnswers } from "@/server/engine/store/saved-answers";
import { log } from "@/server/log";
import { HEARTBEAT_SECONDS, type Job, type NewJob, type Release } from "./queue";

const POLL_MS = 1000;
/** How often to look for other projects' jobs behind one project's backlog, while there were none last time. */
const LOOK_BEHIND_MS = 250;
/** The engine's own. */
const SWEEPS: Sweep[] = [
  { everySeconds: 5, run: (app) => app.queue.followClock() },
  { everySeconds: 600, run: (app) => deleteOldSavedAnswers(app.db) },
];

const INTERRUPTED: Release = { failed: false, seconds: 0 };
const FAILED: Release = { failed: true, seconds: 0 };
/** A full disk is no fault of the job's. */
const DISK_FULL: Release = { failed: false, seconds: 10 };

type QueueState = {
  handler: JobHandler;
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

function newQueueState(handler: JobHandler): QueueState {
  return {
    handler,
    busy: 0,
    running: new Map(),
    backlog: false,
    fetching: null,
    projects: new Map(),
    lookBehindAt: 0,
  };
}

function countRunning({ projects }: QueueState, { project_id }: Job, change: 1 | -1): void {
  if (!project_id) return;
  const count = (projects.get(project_id) ?? 0) + change;
  if (count > 0) projects.set(project_id, count);
  else projects.delete(project_id);
}

/** Runs jobs: at once where a commit of this process hands them over, otherwise as it finds them. */
export class Worker implements JobSlots {
  private readonly queues: QueueState[];
  private readonly sweeps: Sweep[];
  private readonly stopping = new AbortController();
  private readonly timers: NodeJS.Timeout[] = [];
  /** Jobs that the database may list as running here, although they are not. */
  private readonly dropped = new Map<string, Release>();
  private automatic = false;
  private started = 0;

  /** The app is read lazily, because it holds this worker. */
  constructor(
    private readonly app: () => App,
    features: Feature[],
  ) {
    this.queues = features.flatMap(({ handlers = [] }) => handlers.map(newQueueState));
    this.sweeps = [...SWEEPS, ...features.flatMap(({ sweeps = [] }) => sweeps)];
  }

  start(): void {
    const { env, changes } = this.app();
    setMaxListeners(0, this.stopping.signal);
    this.every((HEARTBEAT_SECONDS * 1000) / 3, () => this.touchRunning());
    this.every(POLL_MS, () => this.handBack());
    this.automatic = env.COUNTERSIGN_WORKER;
    if (!this.automatic) return;
    const poll = () => Promise.all(this.queues.map((queue) => this.fetch(queue)));
    this.every(POLL_MS, poll);
    changes.onSignal("jobs", poll);
    for (const sweep of this.sweeps) this.every(sweep.everySeconds * 1000, () => sweep.run(this.app()));
    poll();
  }

  claim(jobs: NewJob[]): void {
    for (const job of jobs) {
      const queue = this.queueOf(job);
      job.claimed = this.automatic && job.delay_seconds === 0 && !queue.backlog && this.freeSlots(queue) > 0;
      if (job.claimed) queue.busy++;
    }
  }

  settle(jobs: NewJob[], committed: boolean): void {
    for (const job of jobs.filter(({ claimed }) => claimed)) {
      if (committed) this.run(job);
      else {
        this.queueOf(job).busy--;
        // A commit whose answer was lost may have landed.
        this.dropped.set(job.id, INTERRUPTED);
      }
    }
    const waiting = committed ? jobs.filter((job) => !job.claimed && job.delay_seconds === 0) : [];
    for (const job of waiting) this.queueOf(job).backlog = true;
    if (waiting.length > 0) this.app().changes.signal("jobs");
  }

  /** Runs what is due and waits for it, for a caller on a schedule. Returns how many jobs that was. */
  async runDue(): Promise<number> {
    const before = this.started;
    for (const sweep of this.sweeps) await sweep.run(this.app());
    let round: number;
    do {
      round = this.started;
      await Promise.all(this.queues.map((queue) => this.fetch(queue)));
      await this.allRunning();
    } while (this.started > round);
    return this.started - before;
  }

  /** Cuts running jobs short and hands them back, so that the next process starts them at once. */
  async stop(): Promise<void> {
    this.automatic = false;
    for (const timer of this.timers) clearInterval(timer);
    this.stopping.abort();
    await Promise.all(this.queues.map(({ fetching }) => fetching));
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
    return Promise.all(this.queues.flatMap(({ running }) => [...running.values()]));
  }

  private queueOf({ name }: Job): QueueState {
    const queue = this.queues.find(({ handler }) => handler.queue === name);
    if (!queue) throw new Error(`No feature handles the queue ${name}.`);
    return queue;
  }

  private freeSlots({ handler, busy }: QueueState): number {
    return handler.slots(this.app()) - busy;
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
    for (const { handler, running } of this.queues) {
      if (running.size > 0) await this.app().queue.touch(handler.queue, [...running.keys()]);
    }
  }

  private fetch(queue: QueueState): Promise<void> {
    queue.backlog = true;
    queue.fetching ??= this.fillSlots(queue)
      .catch((error) => log.warn({ err: error }, "Could not fetch jobs"))
      .finally(() => {
        queue.fetching = null;
      });
    return queue.fetching;
  }

  private async fillSlots(queue: QueueState): Promise<void> {
    while (queue.backlog && !this.stopping.signal.aborted) {
      const free = this.freeSlots(queue);
      if (free <= 0) return;
      queue.backlog = false;
      const overtaking = await this.fetchBehindBusiest(queue, free);
      const jobs =
        overtaking.length > 0 ? overtaking : await this.app().queue.fetch(queue.handler.queue, free);
      queue.backlog ||= overtaking.length > 0 || jobs.length === free;
      queue.busy += jobs.length;
      for (const job of jobs) this.run(job);
    }
  }

  /** A free slot goes first to a project that holds less than its share, so one project's flood holds up only itself. */
  private async fetchBehindBusiest(queue: QueueState, free: number): Promise<Job[]> {
    if (performance.now() < queue.lookBehindAt) return [];
    const share = queue.handler.slots(this.app()) / (queue.projects.size + 1);
    const busiest = [...queue.projects].flatMap(([id, running]) => (running >= share ? id : []));
    // If all slots came free at once, no project holds any, so the one served last waits.
    const except = queue.projects.size === 0 && queue.lastServed ? [queue.lastServed] : busiest;
    if (except.length === 0) return [];
    const jobs = await this.app().queue.fetch(queue.handler.queue, free, except);
    if (jobs.length === 0) queue.lookBehindAt = performance.now() + LOOK_BEHIND_MS;
    return jobs;
  }

  private run(job: Job): void {
    const queue = this.queueOf(job);
    this.started++;
    queue.lastServed = job.project_id;
    countRunning(queue, job, 1);
    const done = this.handle(queue.handler, job).finally(() => {
      queue.busy--;
      countRunning(queue, job, -1);
      queue.running.delete(job.id);
      if (this.automatic && queue.backlog) this.fetch(queue);
    });
    queue.running.set(job.id, done);
  }

  private async handle(handler: JobHandler, job: Job): Promise<void> {
    const app = this.app();
    const { signal } = this.stopping;
    let started = false;
    try {
      if (!handler.runsOnFullDisk) app.db.assertWritable();
      started = true;
      await handler.run(app, job, signal);
    } catch (error) {
      if (signal.aborted || !started) {
        this.dropped.set(job.id, started ? INTERRUPTED : DISK_FULL);
        return;
      }
      log.warn({ err: error, job: job.name, failures: (job.failures ?? 0) + 1 }, "A job failed");
      await app.queue.fail(job).catch(() => this.dropped.set(job.id, FAILED));
    }
  }
}
