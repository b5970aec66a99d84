import type { NewJob } from "@/server/engine/jobs/queue";
import type { Store } from "@/server/engine/store/store";
import type { Env } from "@/server/env";
import type { Models } from "@/server/models/types";
import type { CommandResult } from "@/server/protocol/command";
import type { State } from "@/server/protocol/state";
import type { Job } from "./jobs/queue";
import type { NewItem } from "./store/inbox-items";

/** Lets a commit hand its jobs straight to this process's worker. */
export interface JobSlots {
  /** Marks the jobs that can start at once as claimed, and holds a slot for each. */
  claim(jobs: NewJob[]): void;
  settle(jobs: NewJob[], committed: boolean): void;
}

export type App = Store & {
  env: Env;
  /** The address in links. */
  url: string;
  secret: string;
  models: Models;
  slots: JobSlots;
  features: Feature[];
};

export type JobHandler = {
  queue: string;
  /** It finishes the job itself, in the commit that records the result. If it throws, the job is tried again. */
  run(app: App, job: Job, signal: AbortSignal): Promise<void>;
  /** How many may run at once in this process. */
  slots(app: App): number;
  /** Other jobs wait while the disk is full, so that no model is paid for an answer that could not be kept. */
  runsOnFullDisk?: true;
};

/** Work that time alone makes due. Any number of replicas may do it at once. */
export type Sweep = { everySeconds: number; run(app: App): Promise<void> };

/** A decided command, just before its commit. */
export type PendingChange = { before: State; result: CommandResult; openedItems: NewItem[] };

/** All that the engine knows of a feature. server/features/index.ts lists them. */
export type Feature = {
  handlers?: JobHandler[];
  sweeps?: Sweep[];
  /** The jobs that a change calls for. They are part of its commit. */
  jobsAfter?(change: PendingChange, app: App): NewJob[] | Promise<NewJob[]>;
  /** The queues in which a change makes the run's postponed jobs due at once. */
  queuesToHasten?(change: PendingChange): string[];
  /** What to say of a run that is not there. It is told only within the project that it names. */
  explainMissingRun?(app: App, id: string): Promise<MissingRun | null>;
};

export type MissingRun = { project_id: string; toMembers: string; toServer: string };

export const queuesOf = (features: Feature[]) =>
  features.flatMap(({ handlers = [] }) => handlers.map(({ queue }) => queue));

/** Gives each server its own of something, from the first call on. Tests run several in one process. */
export function perServer<T>(make: (app: App) => T): (app: App) => T {
  const made = new WeakMap<App, T>();
  return (app) => {
    if (!made.has(app)) made.set(app, make(app));
    return made.get(app) as T;
  };
}
