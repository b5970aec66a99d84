import { SYSTEM } from "@/server/protocol/actor";
import type { RootTaskAnchor } from "@/server/protocol/fields";
import { independenceOf } from "@/server/protocol/review/families";
import type { Run } from "@/server/protocol/run/state";
import { headline, type Plan, planText } from "@/server/protocol/text";
import { isBuilding } from "@/server/protocol/trace/guards";
import type { TaskBrief, TaskReport } from "@/server/protocol/trace/objects";
import { mayRead, standingOutcome, type Trace, traceAt } from "@/server/protocol/trace/state";
import { readValidation, ValidatorReply, validatorPrompt } from "@/server/protocol/trace/validator";
import { askModel } from "@/server/services/ask-model";
import type { App } from "@/server/services/context";
import { execute, type Work } from "@/server/services/execute";
import { type Job, newJob } from "@/server/store/queue";
import { loadRun } from "@/server/store/runs";
import { childrenFrom, contextItems } from "@/server/store/traces";
import { loadTrace } from "./open-trace";

const MOST_CHILDREN = 100;
const MOST_DOCUMENTS = 20;
/** Only a safety net: the commit that lets the run go on makes its jobs due. */
const HELD_SECONDS = 3600;

/** Asks a model to check a report. */
export async function validateWithModel(app: App, job: Job<"validate">, signal: AbortSignal): Promise<void> {
  const { run_id, trace: number, ticket, outages } = job.data;
  const state = (await loadRun(app.db, run_id, [number]))?.state;
  const trace = state?.traces.get(number);
  if (!state || trace?.ticket !== ticket) return app.queue.finish(job);

  /** While the request stands, another job takes this one's place. */
  const atOnce = { data: { outages }, seconds: 0 };
  const settle = (work: Pick<Work, "actor" | "command">, retry: typeof atOnce | null = atOnce) =>
    execute(app, {
      ...work,
      name: run_id,
      load: () => loadTrace(app, { runId: run_id, number }),
      admit: ({ run }) => run.project_id,
      finished: job,
      jobs: ({ state: after }) => {
        if (!retry || traceAt(after, number).ticket !== ticket) return [];
        const seconds = Math.max(retry.seconds, isBuilding(after.run) ? 0 : HELD_SECONDS);
        return [newJob("validate", { run_id, trace: number, ticket, ...retry.data }, seconds)];
      },
    });
  if (!isBuilding(state.run)) {
    await settle({ actor: SYSTEM, command: () => null });
    return;
  }

  const { family } = trace.author;
  await askModel(app, job, signal, {
    run: state.run,
    family,
    async prepare() {
      const material = await gather(app, state.run, trace);
      return {
        parts: validatorPrompt(material),
        saw: { attachments: material.documents.map(({ ref_id }) => ref_id), conventions: false },
        schema: ValidatorReply,
        read: (reply: string, prompt: string) =>
          readValidation(reply, prompt, material.brief ?? material.anchor),
      };
    },
    record: (value, actor, exchangeIn) =>
      settle({
        actor,
        command(_, bodies) {
          const exchange = exchangeIn(bodies);
          const independence = independenceOf(exchange.family, family);
          const result = { ...value, validated_by: actor, exchange: { ...exchange, independence } } as const;
          return { type: "record_validation", trace: number, ticket, result };
        },
      }),
    recordOutage: (outage, retry) =>
      settle(
        {
          actor: SYSTEM,
          command: () => ({ type: "record_no_validation", trace: number, ticket, ...outage }),
        },
        retry && outage.kind === "too_long" ? { ...retry, seconds: 24 * HELD_SECONDS } : retry,
      ),
  });
}

async function gather(app: App, run: Run, trace: Trace) {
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
  return {
    anchor: read<RootTaskAnchor>(run.anchor),
    brief: trace.brief === null ? null : read<TaskBrief>(trace.brief),
    report,
    children: { counts: trace.children, listed },
    documents: items.map(({ ref_id, body }) => ({ ref_id, content: planText(readItem<Plan>(body)) })),
  };
}
