import { badField } from "@/server/protocol/refusal";
import type { ProjectSettings } from "@/server/protocol/settings";
import type { State } from "@/server/protocol/state";
import { refuse, type Turn } from "@/server/protocol/turn";
import { requireActive } from "./guards";
import type { BodyRef } from "./records";
import { hasEnded, isRefused, type RunOrigin } from "./state";
import { type Submission, submitPlan } from "./submit-plan";

export type CreateRun = {
  run: Omit<RunOrigin, "max_review_rounds">;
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

function checkShape({ run: { scope, anchor, request }, submission }: CreateRun): void {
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

export function askForAnchor(turn: Turn): void {
  const detail = "The request needs a goal and completion criteria before anyone plans it.";
  turn.follow({ type: "person_requested", reason: "anchor_needed", detail });
}

export function confirmAnchor(turn: Turn, { anchor }: { anchor: BodyRef }): void {
  requireActive(turn.run);
  if (turn.run.anchor || turn.run.scope !== "full") {
    refuse("The anchor is set once, at the start. Start a new run for a different goal.");
  }
  turn.emit({ type: "anchor_confirmed", anchor });
}

/** What a new run takes over from an ended one with its `external_id`, or null if the old one still answers. */
export function succession({ run, plan }: State, digest: string | undefined) {
  const isNewPlan = digest !== undefined && !plan.revisions.some((revision) => revision.digest === digest);
  if (run.scope !== "plan" || !hasEnded(run) || !isNewPlan) return null;
  const stoppedAfterRefusal =
    run.status === "stopped" && (run.person_required || plan.revisions.some(isRefused));
  return { generation: run.generation + 1, person_required: run.status === "failed" || stoppedAfterRefusal };
}
