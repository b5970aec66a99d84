import { v7 as uuid } from "uuid";
import type { App } from "@/server/engine/app";
import type { Ctx } from "@/server/engine/calls/caller";
import { KEY_FIELDS, type Key } from "@/server/engine/store/access";
import { recordAudit } from "@/server/features/team/audit-log";
import { badField, forbid, refuse } from "@/server/protocol/request-error";
import { eligibleReviewers } from "@/server/protocol/review/families";
import type { CreateRunInput } from "@/server/protocol/run/create-run";
import type { RunOrigin } from "@/server/protocol/run/records";
import type { ProjectSettings } from "@/server/protocol/settings";
import type { AgentsView } from "./wire";

const KEY_NAME = "Built-in agents";
/** In place of a hash, so that no secret matches it and nobody outside the server can send this key. */
const NO_SECRET = "built-in ";

export const NO_PLANNER =
  "No model is set for the built-in agents. Set COUNTERSIGN_PLANNER, such as anthropic:MODEL, and restart the server.";
export const KEY_REVOKED = `The key “${KEY_NAME}” was revoked. It is made anew when an admin starts a run with them.`;

export function takesNoTools(name: string): string {
  return `${name} is a program, which can clarify and plan but cannot call a builder's tools. Stop at the plan, build with your own agent, or set COUNTERSIGN_PLANNER to an openai:, anthropic:, google: or compatible: model.`;
}

export function describeAgents({ models }: App, settings: ProjectSettings): AgentsView {
  const { planner } = models;
  if (!planner) return { planner, cannot_plan: NO_PLANNER, cannot_build: NO_PLANNER, warning: null };
  const unreviewed = eligibleReviewers(models.reviewers, planner.family, settings).length === 0;
  return {
    planner,
    cannot_plan: null,
    cannot_build: planner.converse ? null : takesNoTools(planner.name),
    warning: unreviewed
      ? `No reviewer is of another family than ${planner.name}, so a person checks each plan and each report.`
      : null,
  };
}

const keysOf = (project_id: string) => ({ project_id, hash: { startsWith: NO_SECRET } });

/** The key that the built-in agents act under in a project. Null once it is revoked. */
export function builtinKey(app: App, projectId: string): Promise<Key | null> {
  return app.access.remember(`built-in key ${projectId}`, () =>
    app.db.prisma.agentKey.findFirst({
      where: { ...keysOf(projectId), revoked_at: null },
      select: KEY_FIELDS,
    }),
  );
}

async function ensureKey({ app, caller }: Ctx, project_id: string): Promise<void> {
  if (await builtinKey(app, project_id)) return;
  await app.db.prisma.$transaction(async (tx) => {
    const revoked = await tx.agentKey.count({ where: { ...keysOf(project_id), revoked_at: { not: null } } });
    const isAdmin = caller.kind === "person" && caller.roles.get(project_id) === "admin";
    if (revoked > 0 && !isAdmin) forbid(KEY_REVOKED);
    const id = uuid();
    const key = { id, project_id, name: KEY_NAME, hash: `${NO_SECRET}${project_id} ${revoked}` };
    const { count } = await tx.agentKey.createMany({ data: [key], skipDuplicates: true });
    const entry = {
      action: "key_created",
      target: id,
      detail: `created the key ${KEY_NAME}, by starting a run`,
    } as const;
    if (count > 0) await recordAudit(tx, [project_id], caller, entry);
  });
}

/** What a run that asks for the built-in agents starts with, or why it cannot. */
export async function builtinOrigin(
  ctx: Ctx,
  projectId: string,
  input: CreateRunInput,
): Promise<Pick<RunOrigin, "builtin" | "author">> {
  const { planner } = ctx.app.models;
  if (!planner) refuse(NO_PLANNER);
  const builtin = input.builtin === "planning" || input.scope === "plan" ? "planning" : "all";
  if (builtin === "all" && !planner.converse) refuse(takesNoTools(planner.name));
  // Either would pass off another family's words as the planner's, and so choose their reviewer.
  for (const field of ["author", "plan"] as const) {
    if (input[field])
      throw badField([field], `The built-in planner writes this run's plan. Leave \`${field}\` out.`);
  }
  await ensureKey(ctx, projectId);
  return { builtin, author: { name: KEY_NAME, model: planner.model, family: planner.family } };
}
