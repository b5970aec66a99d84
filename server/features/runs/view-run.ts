import { placeOf } from "@/server/db/list-columns";
import type { App } from "@/server/engine/app";
import { actorOf, type Ctx, isAgent, mayDecide } from "@/server/engine/calls/caller";
import { requireRun } from "@/server/engine/open-run";
import type { StoredRun } from "@/server/engine/store/runs";
import { waitUntil } from "@/server/engine/wait";
import type { RootTaskAnchor } from "@/server/protocol/fields";
import { ROOT, traceId } from "@/server/protocol/ids";
import { allowedDecisions } from "@/server/protocol/run/allowed-decisions";
import type { Question } from "@/server/protocol/run/inputs";
import { nextForRun } from "@/server/protocol/run/next";
import { whyNotSigner } from "@/server/protocol/run/own-work";
import { ownersOf } from "@/server/protocol/run/owners";
import { progressOf } from "@/server/protocol/run/progress";
import { policyOf, type Run, UNCLARIFIED, waitingOn } from "@/server/protocol/run/state";
import type { Plan } from "@/server/protocol/text";
import { checkoutOf, workOf } from "@/server/protocol/work/state";
import type { RunSummary, RunView } from "./wire";

export function runSummary(app: App, run: Run): RunSummary {
  const { progress, note } = progressOf(run);
  const { repository, branch } = placeOf(run);
  return {
    ...run,
    progress,
    progress_note: note,
    repository_name: repository,
    branch,
    url: `${app.url}/runs/${run.id}`,
    owner: ownersOf(run)[0] ?? null,
    builtin: run.builtin ?? null,
    checkout: checkoutOf(run),
    planned_in: run.planned_in ?? null,
    pull_request: run.pull_request ?? null,
    waiting_on: waitingOn(run),
    parked_reason: run.parked?.reason ?? null,
    root_trace_id: traceId(run.id, ROOT),
    approved_revision: run.approval?.revision ?? null,
  };
}

export async function runView({ app, caller }: Ctx, stored: StoredRun): Promise<RunView> {
  const { run, plan } = stored.state;
  const current = plan.revisions.at(-1);
  const edited = run.approval && current?.by.kind === "person" ? current.body : null;
  const { rounds: asked, proposal } = run.clarification ?? UNCLARIFIED;
  const clarifying = [proposal, ...asked.flatMap(({ questions, answers }) => [questions, answers])];
  const { directions } = workOf(run);
  const said = directions.map(({ body }) => body);
  const read = await app.bodies.open(run.id, [run.anchor, run.request, edited, ...clarifying, ...said]);
  const { settings } = await app.access.project(run.project_id);
  const decider = { actor: actorOf(caller), settings };
  return {
    ...runSummary(app, run),
    ...plan,
    anchor: run.anchor === null ? null : read<RootTaskAnchor>(run.anchor),
    request: run.request === null ? null : read<string>(run.request),
    directions: directions.map(({ key, body, created_at }) => ({
      key,
      text: read<string>(body),
      created_at,
    })),
    questions: asked.map(({ questions, answers, by }, index) => ({
      round: index + 1,
      questions: read<Question[]>(questions),
      answers: answers === null ? null : read<(string | null)[]>(answers),
      answered_by: by,
    })),
    proposed_anchor: proposal === null ? null : read<RootTaskAnchor>(proposal),
    policy: policyOf(run, settings),
    approved_by: run.approval?.by ?? null,
    approved_in: run.approval?.run_id ?? null,
    approved_plan: edited === null ? null : read<Plan>(edited),
    attention: run.attention,
    refused_in: run.refused_in ?? null,
    stall: run.stall,
    rounds: plan.rounds.map((round) => ({
      ...round,
      findings: plan.findings.filter(({ round_index }) => round_index === round.round_index),
    })),
    allowed_decisions: mayDecide(caller, run.project_id) ? allowedDecisions(stored.state, decider) : [],
    may_not_sign: whyNotSigner(run, decider),
    // The commit that makes a decision also wakes the built-in agents, so they cannot miss one.
    collected:
      run.builtin === "all" ||
      (!!run.builtin && run.scope === "plan") ||
      app.seen.versionOf(stored) >= run.version,
    tokens_spent: run.tokens_spent,
    next: nextForRun(stored.state),
  };
}

export type WaitOptions = { wait?: number; until?: "turn" | "verdict" };

/** How every call on a run answers. */
export async function answerWithRun(ctx: Ctx, first: StoredRun, options: WaitOptions): Promise<RunView> {
  return runView(ctx, await waitForRun(ctx, first, options));
}

/** The run after the `wait` that a call asked for, noting what an agent has been shown. */
export async function waitForRun(
  ctx: Ctx,
  first: StoredRun,
  { wait, until }: WaitOptions,
): Promise<StoredRun> {
  const { app, caller, signal } = ctx;
  const { id } = first.state.run;
  const stored = await waitUntil(ctx, first, {
    seconds: wait,
    ready: ({ state }) =>
      !(until === "verdict" ? ["model"] : ["model", "person"]).includes(waitingOn(state.run)),
    reload: async (sequence) => {
      const recent = app.recentRuns.get(id);
      return recent && recent.state.run.sequence >= sequence ? recent : requireRun(app, id);
    },
  });
  if (isAgent(caller) && !signal?.aborted) app.seen.mark(stored);
  return stored;
}
