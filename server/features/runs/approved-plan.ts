import type { App } from "@/server/engine/app";
import { type Ctx, notFound } from "@/server/engine/calls/caller";
import { openRun } from "@/server/engine/open-run";
import { loadEvents } from "@/server/engine/store/events";
import { readDirections, readFrozenChecklist } from "@/server/features/traces/root-material";
import type { RootTaskAnchor } from "@/server/protocol/fields";
import { badField, refuse } from "@/server/protocol/request-error";
import type { CarriedApproval } from "@/server/protocol/run/carry-approval";
import type { CreateRunInput } from "@/server/protocol/run/create-run";
import { ownersOf } from "@/server/protocol/run/owners";
import { hasApprovedPlan, type Run } from "@/server/protocol/run/state";
import type { Plan } from "@/server/protocol/text";

/** From the event that began the build, since a run that was stopped no longer names its approval. */
async function approvalIn(
  app: App,
  { id, build_since }: Run,
): Promise<Pick<CarriedApproval, "run_id" | "by">> {
  const event = (await loadEvents(app.db, id, build_since - 1, 1))[0]?.event;
  if (event?.type === "approval_carried") return { run_id: event.run_id, by: event.by };
  if (event?.type === "plan_approved") return { run_id: id, by: event.actor };
  throw new Error(`Run ${id} has no approval at event ${build_since}.`);
}

/** The input with what `plan_of` stands for, and the approval that comes with it. */
export async function withApprovedPlan(
  ctx: Ctx,
  projectId: string,
  input: CreateRunInput,
): Promise<{ input: CreateRunInput; carried?: CarriedApproval }> {
  if (!input.plan_of) return { input };
  const { app } = ctx;
  if (input.scope !== "full" || !input.checkout)
    throw badField(["plan_of"], "`plan_of` is for a `full` run with a `checkout`.");
  const own = (["plan", "anchor", "request", "attachments"] as const).find((field) => input[field]);
  if (own) throw badField([own], `With \`plan_of\`, the other run's \`${own}\` is used. Leave it out.`);

  const { run, plan } = (await openRun(ctx, input.plan_of)).state;
  if (run.project_id !== projectId) throw notFound("run");
  const approved = plan.revisions.at(-1);
  if (!approved || !hasApprovedPlan(run)) refuse("No plan stands approved in the run that `plan_of` names.");
  const read = await app.bodies.open(run.id, [approved.body, run.anchor, run.request]);
  return {
    input: {
      ...input,
      plan: read<Plan>(approved.body),
      anchor: run.anchor ? read<RootTaskAnchor>(run.anchor) : null,
      request: run.request && read<string>(run.request),
      author: input.author?.model || input.author?.family ? input.author : run.author,
    },
    carried: {
      ...(await approvalIn(app, run)),
      owners: ownersOf(run),
      directions: await readDirections(app, run),
      checklist: await readFrozenChecklist(app, run),
    },
  };
}
