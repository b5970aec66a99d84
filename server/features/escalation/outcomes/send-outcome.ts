import type { App } from "@/server/engine/app";
import type { Job } from "@/server/engine/jobs/queue";
import { escalationChain } from "@/server/engine/store/access";
import { loadRun } from "@/server/engine/store/runs";
import { channelsFor } from "@/server/features/escalation/channels/channels";
import { cancelled, deliver, deliveryId } from "@/server/features/escalation/channels/deliver";
import { endAttempt } from "@/server/features/escalation/channels/deliveries";
import { log } from "@/server/log";
import { listsOf } from "./outcome-deliveries";
import type { OutcomeJob } from "./outcome-jobs";
import { outcomeMessage, ownerIn } from "./outcome-message";

/** A later outcome cancels no earlier one: a receiver gets each, and orders them by `sequence`. */
export async function sendOutcome(app: App, job: Job<OutcomeJob>, signal: AbortSignal): Promise<void> {
  const { run_id, sequence, kind, channel_id } = job.data;
  const state = (await loadRun(app.db, run_id, []))?.state;
  if (!state) return app.queue.finish(job);
  const id = deliveryId(run_id, sequence, channel_id);
  const project = await app.access.project(state.run.project_id);
  const channel = (await channelsFor(app, project.id, kind)).find((each) => each.id === channel_id);
  if (!channel) return endAttempt(app.db, job, id, cancelled("The channel no longer takes this outcome."));

  const lists = listsOf(project.id, channel_id);
  const to = ownerIn(project, state.run) ?? escalationChain(project)[0] ?? null;
  const write = async () => ({ id, to, ...(await outcomeMessage(app, { state, project }, job.data)) });
  const delivery = { id, alarm_id: lists.sent, occasion: kind };
  const result = await deliver(
    app,
    job,
    { channel, to: channel.kind === "mail" ? to : null, delivery, write },
    signal,
  );
  const hasFailed = result.state === "failed";
  if (hasFailed) log.warn({ run_id, channel_id, detail: result.detail }, "An outcome was not delivered");
  await endAttempt(app.db, job, id, result, hasFailed ? lists.failed : undefined);
}
