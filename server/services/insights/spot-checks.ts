import { isUuid } from "@/server/protocol/ids";
import { timeOfId } from "@/server/protocol/insights/period";
import { Refusal } from "@/server/protocol/refusal";
import { Verdict } from "@/server/protocol/review/reply";
import type { State } from "@/server/protocol/state";
import type { AnswerCheckInput, CheckView, ProjectPage } from "@/server/protocol/wire/insights";
import { admitToProject, type Ctx, notFound, type Person, projectsOf } from "@/server/services/context";
import { once } from "@/server/services/once";
import { checkCursor, toPage } from "@/server/services/page";
import type { SpotCheck } from "@/server/store/generated/client";
import * as store from "@/server/store/insights/spot-checks";
import { reopenTally } from "@/server/store/insights/tallies";
import { loadRun } from "@/server/store/runs";
import { materialOf } from "./material";
import { catchUp } from "./tally-runs";

const summaryOf = ({ id }: { id: string }) => ({ id, created_at: new Date(timeOfId(id)).toISOString() });

/** The unanswered checks, the newest first: those are the approvals that can still be taken back in time. */
export async function listChecks(ctx: Ctx<Person>, input: ProjectPage) {
  const projectIds = projectsOf(ctx, input.project_id);
  const before = checkCursor(input.cursor, isUuid);
  await catchUp(ctx.app);
  const rows = await store.listOpenChecks(ctx.app.db, projectIds, before, input.limit + 1);
  return toPage(rows, input.limit, summaryOf, ({ id }) => id);
}

/** For the inbox, which must stay quick: it does not wait for the last few seconds' verdicts to be drawn. */
export async function countChecks(ctx: Ctx<Person>) {
  return { open: await store.countOpenChecks(ctx.app.db, projectsOf(ctx)) };
}

async function requireCheck(ctx: Ctx<Person>, id: string): Promise<SpotCheck> {
  const check = isUuid(id) ? await ctx.app.db.prisma.spotCheck.findUnique({ where: { id } }) : null;
  if (!check) throw notFound("spot check");
  admitToProject(ctx, check.project_id, "spot check");
  return check;
}

function resultOf(check: SpotCheck, { run, plan }: State): CheckView["result"] {
  const round = plan.rounds.find(({ round_index }) => round_index === check.round_index);
  if (check.answer === null || !round) return null;
  const answer = Verdict.parse(check.answer);
  const stands = round.verdict === "approve" && run.approval?.revision === check.revision;
  const mayRevoke = stands && (run.scope === "plan" || run.status !== "completed");
  return {
    ...round,
    answer,
    answered_by: check.answered_by ?? "",
    findings: plan.findings.filter(({ round_index }) => round_index === round.round_index),
    run_id: run.id,
    revoke: mayRevoke && answer !== "approve" ? { revision: run.revision, version: run.version } : null,
  };
}

/** Until it is answered, nothing here names the run, the round, the reviewer or the verdict. */
export async function getCheck(ctx: Ctx<Person>, { id }: { id: string }): Promise<CheckView> {
  const check = await requireCheck(ctx, id);
  const state = (await loadRun(ctx.app.db, check.run_id))?.state;
  if (!state) throw notFound("spot check");
  const material = await materialOf(ctx.app, state, check.revision);
  return { ...summaryOf(check), ...material, result: resultOf(check, state) };
}

/** The first answer stands, since whoever answers next may have seen the verdict. It moves no run. */
export async function answerCheck(ctx: Ctx<Person>, { id, answer }: AnswerCheckInput): Promise<CheckView> {
  const { run_id, project_id } = await requireCheck(ctx, id);
  await once(ctx, async (tx) => {
    await reopenTally(tx, run_id);
    const { count } = await tx.spotCheck.updateMany({
      where: { id, answer: null },
      data: { answer, answered_by: ctx.caller.name, answered_at: new Date() },
    });
    if (count === 0)
      throw new Refusal(
        "not_allowed",
        "This check has been answered already. Read it again to see the verdict.",
      );
  });
  ctx.app.changes.publish({ run_id, project_id, sequence: 0, inbox: true, traces: [] });
  return getCheck(ctx, { id });
}
