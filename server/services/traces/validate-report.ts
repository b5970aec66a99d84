import type { NoAnswer } from "@/server/models/types";
import { SYSTEM } from "@/server/protocol/actor";
import type { Command } from "@/server/protocol/decide";
import type { RootTaskAnchor } from "@/server/protocol/fields";
import { independenceOf } from "@/server/protocol/review/families";
import { totalTokens } from "@/server/protocol/run/evolve-run";
import type { Run } from "@/server/protocol/run/state";
import { headline, type Plan, planText } from "@/server/protocol/text";
import { isBuilding } from "@/server/protocol/trace/guards";
import type { TaskBrief, TaskReport } from "@/server/protocol/trace/objects";
import type { ValidationResult } from "@/server/protocol/trace/records";
import { mayRead, standingOutcome, type Trace, traceAt } from "@/server/protocol/trace/state";
import { readValidation, ValidatorReply, validatorPrompt } from "@/server/protocol/trace/validator";
import {
  askModel,
  exchangeOf,
  modelActor,
  outageOfFailing,
  retryHeldWork,
  secondsUntilRetry,
} from "@/server/services/ask-model";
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

/** Asks a model to check a report, outside any transaction, and records what came of it. */
export async function validateWithModel(app: App, job: Job<"validate">, signal: AbortSignal): Promise<void> {
  const { run_id, trace: number, ticket, outages } = job.data;
  const state = (await loadRun(app.db, run_id, [number]))?.state;
  const trace = state?.traces.get(number);
  if (!state || trace?.ticket !== ticket) return app.queue.finish(job);

  /** While the request stands, another job takes this one's place. */
  const settle = (work: Pick<Work, "actor" | "command">, retry = { outages, seconds: 0 }) =>
    execute(app, {
      ...work,
      name: run_id,
      load: () => loadTrace(app, { runId: run_id, number }),
      admit: ({ run }) => run.project_id,
      finished: job,
      jobs: ({ state: after }) => {
        const seconds = isBuilding(after.run) ? retry.seconds : HELD_SECONDS;
        const stands = traceAt(after, number).ticket === ticket;
        return stands ? [newJob("validate", { ...job.data, outages: retry.outages }, seconds)] : [];
      },
    });
  if (!isBuilding(state.run)) {
    await settle({ actor: SYSTEM, command: () => null });
    return;
  }

  const recordOutage = async (answer: NoAnswer) => {
    const { kind, cause } = answer;
    const tokens = totalTokens(answer.tokens);
    const command: Command = { type: "record_no_validation", trace: number, ticket, kind, cause, tokens };
    const seconds = kind === "too_long" ? 24 * HELD_SECONDS : secondsUntilRetry(answer, outages);
    await settle({ actor: SYSTEM, command: () => command }, { outages: outages + 1, seconds });
  };
  const failing = outageOfFailing(job);
  if (failing) return recordOutage(failing);

  const material = await gather(app, state.run, trace);
  const parts = validatorPrompt(material);
  const prompt = parts.join("");
  const read = (reply: string) => readValidation(reply, prompt, material.brief ?? material.anchor);
  const { family } = trace.author;
  const answer = await askModel(app, state.run, { prompt, schema: ValidatorReply, read, family }, signal);

  if (answer.kind !== "answer") return recordOutage(answer);

  const actor = modelActor(answer);
  const saw = { attachments: material.documents.map(({ ref_id }) => ref_id), conventions: false };
  await settle({
    actor,
    command: (_, bodies) => {
      const independence = independenceOf(answer.reviewer.family, family);
      const exchange: ValidationResult["exchange"] = {
        ...exchangeOf(answer, parts, saw, bodies),
        independence,
      };
      return {
        type: "record_validation",
        trace: number,
        ticket,
        result: { ...answer.value, validated_by: actor, exchange },
      };
    },
  });
  if (outages > 0) await retryHeldWork(app);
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
