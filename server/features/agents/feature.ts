import type { App, Feature } from "@/server/engine/app";
import { describeAgents } from "@/server/features/runs/builtin-run";
import { log } from "@/server/log";
import { ProjectSettings } from "@/server/protocol/settings";
import { agentJobs, STEPS } from "./agent-jobs";
import { takeStep } from "./take-step";

export const agentsFeature: Feature = {
  handlers: [{ queue: STEPS.name, run: takeStep, slots: ({ env }) => env.COUNTERSIGN_REVIEW_CONCURRENCY }],
  jobsAfter: ({ before, result }) => agentJobs(before, result),
};

export function warnAboutPlanner(app: App): void {
  const { planner, cannot_build, warning } = describeAgents(app, ProjectSettings.parse({}));
  if (!planner) return;
  for (const notice of [cannot_build, warning]) if (notice) log.warn(`COUNTERSIGN_PLANNER: ${notice}`);
}
