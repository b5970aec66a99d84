import type { App } from "@/server/engine/app";
import { notFound } from "@/server/engine/calls/caller";
import { readForReview } from "@/server/features/runs/read-run";
import type { State } from "@/server/protocol/state";
import type { PlanForReview } from "./wire/shapes";

/** What a reviewer would be shown of a revision today, with nothing that anyone has said about it. */
export async function materialOf(
  app: App,
  { run, plan: history }: State,
  number: number,
): Promise<PlanForReview> {
  const revision = history.revisions[number - 1];
  if (!revision) throw notFound("revision");
  const { conventions } = (await app.access.project(run.project_id)).settings;
  return { ...(await readForReview(app, run, revision)), conventions };
}
