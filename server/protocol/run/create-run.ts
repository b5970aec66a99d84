import { badField } from "@/server/protocol/refusal";
import type { ProjectSettings } from "@/server/protocol/settings";
import type { State } from "@/server/protocol/state";
import type { Turn } from "@/server/protocol/turn";
import { askForAnchor } from "./clarify";
import { hasEnded, isRefused, type RunOrigin } from "./state";
import { knownRevision, type Submission, submitPlan } from "./submit-plan";

export type CreateRun = {
  run: Omit<RunOrigin, "max_review_rounds" | "refused_before">;
  requested_cap: number | null;
  /** The server's, for projects that set none. */
  default_cap: number;
  submission: Submission | null;
};

export function createRun(turn: Turn, command: CreateRun): void {
  checkShape(command);
  const max_review_rounds = roundCap(command, turn.given.settings, turn.given.actor.kind === "person");
  turn.emit({ type: "run_created", run: { ...command.run, max_review_rounds } });
  if (turn.run.phase === "intake") askForAnchor(turn);
  if (command.submission) submitPlan(turn, command.submission);
}

function checkShape({ run: { scope, anchor, request, builtin }, submission }: CreateRun): void {
  if (builtin && scope === "plan" && !submission) {
    if (anchor || request) return;
    throw badField(["request"], "The built-in planner needs something to plan. Send `request` or `anchor`.");
  }
  if (builtin === "planning" && scope === "tasks")
    throw badField(["builtin"], "A `tasks` run has no planning. Send `builtin: true`, or use scope `full`.");
  if (scope === "plan" && !submission)
    throw badField(["plan"], "A `plan` run starts with a plan. Send `plan`.");
  if (scope === "tasks" && !anchor)
    throw badField(["anchor"], "A `tasks` run starts with an anchor. Send `anchor`.");
  if (scope === "tasks" && submission) {
    throw badField(["plan"], "A `tasks` run has no plan. Leave `plan` out, or use scope `full`.");
  }
  if (scope !== "full" && request) throw badField(["request"], "Only a `full` run starts from a `request`.");
  if (scope === "full" && !anchor && (submission || !request)) {
    throw badField(["anchor"], "A `full` run starts with an `anchor`, or with a `request` and no plan.");
  }
}

function roundCap(
  { requested_cap, default_cap }: CreateRun,
  settings: ProjectSettings,
  byPerson: boolean,
): number {
  const projectCap = settings.max_review_rounds;
  if (requested_cap === null) return projectCap ?? default_cap;
  if (projectCap !== null && requested_cap > projectCap && !byPerson) {
    throw badField(
      ["max_review_rounds"],
      `This project allows at most ${projectCap} rounds. Ask for that or fewer.`,
    );
  }
  return requested_cap;
}

/** Whether a plan under this run's `external_id` starts a new run. Otherwise this one answers. */
export function isSucceededBy(state: State, digest: string): boolean {
  return state.run.scope === "plan" && hasEnded(state.run) && !knownRevision(state, digest);
}

/** The next run under an `external_id` goes on with the same work, so rewording a plan does not shake off a refusal. */
export function inheritance({ run, plan }: State) {
  const stoppedAfterRefusal =
    run.status === "stopped" && (run.person_required || plan.revisions.some(isRefused));
  return { generation: run.generation + 1, person_required: run.status === "failed" || stoppedAfterRefusal };
}
