import type { App } from "@/server/engine/app";
import { type CommandRequest, execute, onRun } from "@/server/engine/execute";
import { askReviewers } from "@/server/engine/jobs/ask-reviewers";
import { defineQueue, type Job, type Postponed } from "@/server/engine/jobs/queue";
import { loadRun } from "@/server/engine/store/runs";
import { SYSTEM } from "@/server/protocol/actor";
import type { RootTaskAnchor } from "@/server/protocol/fields";
import { ROOT } from "@/server/protocol/ids";
import { independenceOf } from "@/server/protocol/review/families";
import type { State } from "@/server/protocol/state";
import { headline, type Plan, planText } from "@/server/protocol/text";
import { isBuilding } from "@/server/protocol/trace/guards";
import type { TaskBrief, TaskReport } from "@/server/protocol/trace/objects";
import { ValidatorReply } from "@/server/protocol/trace/records";
import { authorAt, mayRead, standingOutcome, type Trace, traceAt } from "@/server/protocol/trace/state";
import { recordNoValidation, recordValidation } from "@/server/protocol/trace/validate";
import {
  contractIn,
  readValidation,
  type ValidatorInput,
  validatorPrompt,
} from "@/server/protocol/trace/validator";
import { checklistTicket, freezeChecklist } from "@/server/protocol/work/checklist";
import { noChecklist } from "@/server/protocol/work/checklist-prompt";
import type { Contract } from "@/server/protocol/work/contract";
import type { Evidence } from "@/server/protocol/work/evidence";
import { withPlaces } from "@/server/protocol/work/find-places";
import { loadTrace } from "./open-trace";
import { childrenFrom, contextItems } from "./queries";
import { rootMaterial } from "./root-material";
import { subAgentMaterial } from "./sub-agent-material";

const MOST_CHILDREN = 100;
const MOST_DOCUMENTS = 20;
/** Only a safety net: the commit that lets the run go on makes its jobs due. */
const HELD_SECONDS = 3600;
const CHECKLIST_SECONDS = 90;

/** `checklist_due` is when the wait for the run's checklist ends, as from Date.now(). */
type ValidationJob = { run_id: string; trace: number; ticket: number; checklist_due?: number } & Postponed;
export const VALIDATIONS = defineQueue<ValidationJob>("validate");

/** Asks a model to check a report. */
export async function validateWithModel(
  app: App,
  job: Job<ValidationJob>,
  signal: AbortSignal,
): Promise<void> {
  const { run_id, trace: number, ticket, outages } = job.data;
  const state = (await loadRun(app.db, run_id, [number]))?.state;
  const trace = state?.traces.get(number);
  if (!state || trace?.ticket !== ticket) return app.queue.finish(job);

  /** While the request stands, another job takes this one's place. */
  const atOnce = { data: { outages }, seconds: 0 };
  const settle = (request: Pick<CommandRequest, "actor" | "command">, retry: typeof atOnce | null = atOnce) =>
    execute(app, {
      ...request,
      lock: run_id,
      load: () => loadTrace(app, { runId: run_id, number }),
      authorize: ({ run }) => run.project_id,
      finished: job,
      jobs: ({ state: after }) => {
        if (!retry || traceAt(after, number).ticket !== ticket) return [];
        const seconds = Math.max(retry.seconds, isBuilding(after.run) ? 0 : HELD_SECONDS);
        return [VALIDATIONS.job({ run_id, trace: number, ticket, ...retry.data }, seconds)];
      },
    });
  if (!isBuilding(state.run)) {
    await settle({ actor: SYSTEM, command: () => null });
    return;
  }

  const checklist = number === ROOT ? checklistTicket(state.run) : null;
  if (checklist !== null) return waitForChecklist(app, job, checklist);

  const { family } = authorAt(state.run, trace);
  let contract: Contract | undefined;
  let evidence: Evidence | undefined;
  await askReviewers(app, job, signal, {
    run: state.run,
    family,
    async prepare() {
      const material = await gather(app, state, trace);
      contract = material.contract;
      evidence = material.observed?.evidence;
      return {
        parts: validatorPrompt(material),
        saw: { attachments: material.documents.map(({ ref_id }) => ref_id), conventions: false },
        schema: ValidatorReply,
        read: (reply: string, prompt: string) => readValidation(reply, prompt, contractIn(material)),
      };
    },
    record: (value, actor, exchangeIn) =>
      settle({
        actor,
        command(_, bodies) {
          const exchange = exchangeIn(bodies);
          const independence = independenceOf(exchange.family, family);
          const result = {
            ...(evidence ? withPlaces(value, evidence) : value),
            validated_by: actor,
            exchange: { ...exchange, independence },
            ...(contract && { contract }),
          } as const;
          return recordValidation.with({ trace: number, ticket, result });
        },
      }),
    recordOutage: ({ outage, retry }) =>
      settle(
        {
          actor: SYSTEM,
          command: () => recordNoValidation.with({ trace: number, ticket, ...outage }),
        },
        retry && outage.kind === "too_long" ? { ...retry, seconds: 24 * HELD_SECONDS } : retry,
      ),
  });
}

/** The commit that freezes the checklist makes this job's successor due at once. */
async function waitForChecklist(app: App, job: Job<ValidationJob>, ticket: number): Promise<void> {
  const { run_id, checklist_due = Date.now() + CHECKLIST_SECONDS * 1000 } = job.data;
  const seconds = Math.max(0, checklist_due - Date.now()) / 1000;
  const checklist = noChecklist(
    `No model had written it ${CHECKLIST_SECONDS} seconds after the work was done.`,
  );
  await execute(app, {
    ...onRun(app, run_id, SYSTEM),
    command: () => (seconds > 0 ? null : freezeChecklist.with({ ticket, checklist, exchange: null })),
    finished: job,
    jobs: ({ state }) => [
      VALIDATIONS.job({ ...job.data, checklist_due }, checklistTicket(state.run) === null ? 0 : seconds),
    ],
  });
}

async function gather(app: App, state: State, trace: Trace): Promise<ValidatorInput> {
  const { run } = state;
  if (!run.anchor || !trace.report)
    throw new Error("A validation was asked for without an anchor or a report.");
  const children = trace.children.total
    ? await childrenFrom(app.db, run.id, trace.number, 0, MOST_CHILDREN)
    : [];
  const kept = children.filter(({ status }) => status !== "abandoned");
  const read = await app.bodies.open(run.id, [
    run.anchor,
    trace.brief,
    ...[trace, ...kept].map(({ report }) => report?.body),
  ]);
  const report = read<TaskReport>(trace.report.body);

  const cited = [...new Set(JSON.stringify(report).match(/\bref-\d+\b/g))].slice(0, MOST_DOCUMENTS);
  const items = (await contextItems(app.db, run.id, cited)).filter((item) => mayRead(trace, item));
  const readItem = await app.bodies.open(
    run.id,
    items.map(({ body }) => body),
  );
  const listed = kept.map(({ title, status, report }) => ({
    objective: title,
    status,
    validation: standingOutcome(report),
    summary: report && headline(read<TaskReport>(report.body).summary.replace(/\s+/g, " "), 600),
  }));
  const anchor = read<RootTaskAnchor>(run.anchor);
  return {
    ...(await (trace.number === ROOT ? rootMaterial(app, state, anchor) : subAgentMaterial(app, run, trace))),
    anchor,
    brief: trace.brief === null ? null : read<TaskBrief>(trace.brief),
    report,
    children: { counts: trace.children, listed },
    documents: items.map(({ ref_id, body }) => ({ ref_id, content: planText(readItem<Plan>(body)) })),
  };
}
