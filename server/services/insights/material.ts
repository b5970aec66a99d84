import type { RootTaskAnchor } from "@/server/protocol/fields";
import type { State } from "@/server/protocol/state";
import type { Material } from "@/server/protocol/wire/insights";
import { type App, notFound } from "@/server/services/context";
import { readRevision } from "@/server/services/runs/read-run";

/** What a reviewer would be shown of a revision today, with nothing that anyone has said about it. */
export async function materialOf(app: App, { run, plan: history }: State, number: number): Promise<Material> {
  const revision = history.revisions[number - 1];
  if (!revision) throw notFound("revision");
  const { plan, attachments } = await readRevision(app, run.id, revision);
  const anchor = run.anchor ? await app.bodies.read<RootTaskAnchor>(run.id, run.anchor) : null;
  const { conventions } = (await app.access.project(run.project_id)).settings;
  return { plan, attachments, anchor, conventions };
}
