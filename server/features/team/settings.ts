import { isDeepStrictEqual } from "node:util";
import { authorizeProject, type Ctx, type Person } from "@/server/engine/calls/caller";
import { retryHeldWork } from "@/server/engine/jobs/outages";
import { badField } from "@/server/protocol/request-error";
import { ProjectSettings } from "@/server/protocol/settings";
import { plural } from "@/server/protocol/text";
import { changeProject } from "./change-project";
import type { InProject, SettingsView, UpdateSettingsInput } from "./wire";

export async function getSettings(ctx: Ctx, { project_id }: InProject): Promise<SettingsView> {
  authorizeProject(ctx, project_id);
  const { access, models, env, spending } = ctx.app;
  return {
    settings: (await access.project(project_id)).settings,
    tokens_spent_today: await spending.today(project_id),
    server: { reviewers: models.reviewers, max_review_rounds: env.AGENT_TEAM_MAX_REVIEW_ROUNDS },
  };
}

/** Changes only the settings that are named, so two admins on different pages do not undo each other. */
export async function updateSettings(ctx: Ctx<Person>, { project_id: id, ...change }: UpdateSettingsInput) {
  await changeProject(ctx, id, async (tx, audit) => {
    const project = await tx.project.findUniqueOrThrow({
      where: { id },
      include: { memberships: { include: { user: true } } },
    });
    const reviewers = ctx.app.models.reviewers.map(({ name }) => name);
    const deciders = project.memberships.flatMap(({ role, user_id }) => (role === "viewer" ? [] : user_id));
    requireAmong(
      "reviewers",
      change.reviewers,
      reviewers,
      "Choose each reviewer once, from COUNTERSIGN_REVIEWERS.",
    );
    requireAmong(
      "escalation_chain",
      change.escalation_chain,
      deciders,
      "Name each person once, from this project's reviewers and admins.",
    );

    const stored = JSON.parse(project.settings);
    const settings = JSON.stringify({ ...stored, ...change });
    const emails = new Map(project.memberships.map(({ user }) => [user.id, user.email]));
    const changes = describeChanges(
      ProjectSettings.parse(stored),
      ProjectSettings.parse(JSON.parse(settings)),
      emails,
    );
    if (changes.length === 0) return;
    await tx.project.update({ where: { id }, data: { settings } });
    await audit("settings_changed", id, `changed ${changes.join("; ")}`);
  });
  if (change.daily_token_budget) await retryHeldWork(ctx.app);
  return getSettings(ctx, { project_id: id });
}

function requireAmong(field: string, chosen: string[] | null | undefined, allowed: string[], advice: string) {
  const wrong =
    chosen?.findIndex((one, index) => !allowed.includes(one) || chosen.indexOf(one) < index) ?? -1;
  if (wrong !== -1) throw badField([field, wrong], advice);
}

function describeChanges(
  before: ProjectSettings,
  after: ProjectSettings,
  emails: Map<string, string>,
): string[] {
  const show = (name: keyof ProjectSettings, settings: ProjectSettings) => {
    const value = settings[name];
    if (name === "conventions") return plural(settings.conventions.length, "character");
    if (Array.isArray(value)) return `[${value.map((one) => emails.get(one) ?? one).join(", ")}]`;
    return String(value ?? "the server's");
  };
  return (Object.keys(after) as (keyof ProjectSettings)[])
    .filter((name) => !isDeepStrictEqual(before[name], after[name]))
    .map((name) => `${name} from ${show(name, before)} to ${show(name, after)}`);
}
