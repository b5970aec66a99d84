import { storable } from "@/server/db/sql";
import type { App, PendingChange } from "@/server/engine/app";
import { defineQueue, type NewJob } from "@/server/engine/jobs/queue";
import { channelsFor } from "@/server/features/escalation/channels/channels";
import { outcomesOf, type RunOutcome } from "@/server/protocol/run/outcomes";
import type { RunStatus } from "@/server/protocol/run/records";

/** One outcome on one channel, with what the run may no longer say by the time that it is sent. */
export type OutcomeJob = RunOutcome & { run_id: string; channel_id: string; status: RunStatus };

/** A queue of their own, so that a slow receiver of outcomes holds up no alarm. */
export const OUTCOMES = defineQueue<OutcomeJob>("outcome");

/** For the commit that holds these events. */
export async function outcomeJobs(app: App, { before, result }: PendingChange): Promise<NewJob[]> {
  const { id: run_id, project_id, status } = result.state.run;
  const jobs: NewJob[] = [];
  for (const outcome of outcomesOf(before.run, result)) {
    // The queue keeps `jsonb`, which would refuse a strange name, and the whole commit with it.
    const by = { ...outcome.by, name: storable(outcome.by.name.toWellFormed()) };
    for (const { id } of await channelsFor(app, project_id, outcome.kind))
      jobs.push(OUTCOMES.job({ ...outcome, by, run_id, status, channel_id: id }));
  }
  return jobs;
}
