import type { App } from "@/server/engine/app";
import { execute, onRun } from "@/server/engine/execute";
import { askReviewers } from "@/server/engine/jobs/ask-reviewers";
import { defineQueue, type Job, type Postponed } from "@/server/engine/jobs/queue";
import { loadRun } from "@/server/engine/store/runs";
import { readForReview } from "@/server/features/runs/read-run";
import { SYSTEM } from "@/server/protocol/actor";
import { openFindings } from "@/server/protocol/run/state";
import { checklistTicket, freezeChecklist } from "@/server/protocol/work/checklist";
import { checklistPrompt, noChecklist, readChecklist } from "@/server/protocol/work/checklist-prompt";
import { ChecklistReply } from "@/server/protocol/work/records";
import { isObserved, workOf } from "@/server/protocol/work/state";
import { checksToPass } from "@/server/protocol/work/terms";

type ChecklistJob = { run_id: string; ticket: number } & Postponed;
export const CHECKLISTS = defineQueue<ChecklistJob>("checklist");

/** An outage is not waited out: the standing items apply then, and the validator still reads the plan. */
export async function writeChecklist(app: App, job: Job<ChecklistJob>, signal: AbortSignal): Promise<void> {
  const { run_id, ticket } = job.data;
  const state = (await loadRun(app.db, run_id))?.state;
  const revision = state?.plan.revisions.at(-1);
  if (!state || !revision || checklistTicket(state.run) !== ticket) return app.queue.finish(job);

  const { run } = state;
  await askReviewers(app, job, signal, {
    // A model that could read the workspace would see the result taking shape.
    run: { ...run, repository: null },
    family: run.author.family,
    async prepare() {
      const { anchor, directions, plan } = await readForReview(app, run, revision);
      if (!anchor) throw new Error("A checklist was asked for without an anchor.");
      const checks = isObserved(run) ? checksToPass(workOf(run)) : null;
      return {
        parts: checklistPrompt({ anchor, directions, plan, findings: openFindings(state.plan), checks }),
        saw: { attachments: [], conventions: false },
        schema: ChecklistReply,
        read: readChecklist,
      };
    },
    record: (checklist, actor, exchange) =>
      execute(app, {
        ...onRun(app, run_id, actor),
        command: (_, bodies) => freezeChecklist.with({ ticket, checklist, exchange: exchange(bodies) }),
        finished: job,
      }),
    recordOutage: ({ outage: { cause, tokens } }) =>
      execute(app, {
        ...onRun(app, run_id, SYSTEM),
        command: () =>
          freezeChecklist.with({ ticket, checklist: noChecklist(cause), exchange: null, wasted: tokens }),
        finished: job,
      }),
  });
}
