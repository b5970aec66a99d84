import type { Database } from "@/server/db/database";
import type { SpotCheck } from "@/server/db/generated/client";
import { authorizeProject, type Ctx, notFound, type Person, projectsOf } from "@/server/engine/calls/caller";
import { once } from "@/server/engine/calls/once";
import { checkCursor, toPage } from "@/server/engine/calls/page";
import { loadRun } from "@/server/engine/store/runs";
import { isUuid, timeOfId } from "@/server/protocol/ids";
import { MOST_COUNTED } from "@/server/protocol/paging";
import { refuse } from "@/server/protocol/request-error";
import { Verdict } from "@/server/protocol/review/reply";
import type { State } from "@/server/protocol/state";
import { materialOf } from "./material";
import { reopenTally } from "./queries/tallies";
import { catchUp } from "./tally-runs";
import type { AnswerCheckInput, CheckView, ProjectPage } from "./wire/shapes";

const summaryOf = ({ id }: { id: string }) => ({ id, created_at: new Date(timeOfId(id)).toISOString() });

/** The unanswered checks, the newest first: those are the approvals that can still be taken back in time. */
export async function listChecks(ctx: Ctx<Person>, input: ProjectPage) {
  const projectIds = projectsOf(ctx, input.project_id);
  const before = checkCursor(input.cursor, isUuid);
  await catchUp(ctx.app);
  const rows = await listOpenChecks(ctx.app.db, projectIds, before, input.limit + 1);
  return toPage(rows, input.limit, summaryOf, ({ id }) => id);
}

/** For the inbox, which must stay quick: it does not wait for the last few seconds' verdicts to be drawn. */
export async function countChecks(ctx: Ctx<Person>) {
  return { open: (await listOpenChecks(ctx.app.db, projectsOf(ctx), null, MOST_COUNTED)).length };
}

async function requireCheck(ctx: Ctx<Person>, id: string): Promise<SpotCheck> {
  const check = isUuid(id) ? await ctx.app.db.prisma.spotCheck.findUnique({ where: { id } }) : null;
  if (!check) throw notFound("spot check");
  authorizeProject(ctx, check.project_id, "spot check");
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
    if (count === 0) refuse("This check has been answered already. Read it again to see the verdict.");
  });
  ctx.app.changes.publish({ run_id, project_id, sequence: 0, inbox: true, traces: [] });
  return getCheck(ctx, { id });
}

/** The newest first, by one index scan a project. */
function listOpenChecks(db: Database, projectIds: string[], before: string | null, limit: number) {
  return db.query<{ id: string }>({
    text: `SELECT id FROM unnest($1::uuid[]) AS project(project), LATERAL (
        SELECT id FROM spot_checks WHERE project_id = project AND answer IS NULL AND ($2::uuid IS NULL OR id < $2)
        ORDER BY id DESC LIMIT $3) AS open ORDER BY id DESC LIMIT $3`,
    values: [projectIds, before, limit],
  });
}
