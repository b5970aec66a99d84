import { z } from "zod";
import { defineReviewCommand } from "@/server/protocol/command";
import type { Circumstances } from "@/server/protocol/decision-context";
import { Id, Label, RootTaskAnchor, Text } from "@/server/protocol/fields";
import { badField } from "@/server/protocol/request-error";
import { RoundCap } from "@/server/protocol/settings";
import type { State } from "@/server/protocol/state";
import { CheckoutFacts } from "@/server/protocol/work/evidence";
import { type CarriedApproval, carryApproval } from "./carry-approval";
import { askForAnchor } from "./clarify";
import { AuthorInput, ExternalId, PlanField, SUBMISSION_FIELDS } from "./inputs";
import { type Draft, PullRequest, type RunOrigin, Scope } from "./records";
import { hasEnded, isRefused } from "./state";
import { addRevision, knownRevision } from "./submit-plan";

export const CreateRunInput = z.strictObject({
  scope: Scope.describe("`plan` ends at an approved plan, `tasks` builds without one, `full` does both."),
  title: Label.nullish(),
  anchor: RootTaskAnchor.nullish(),
  request: Text.nullish().describe(
    "The user's words. Beside a `plan` or a `checkout` they are the anchor; alone, they are clarified first.",
  ),
  builtin: z
    .union([z.boolean(), z.literal("planning")], 'must be true, false or "planning"')
    .nullish()
    .describe(
      "Have the server's own agents do the work. With `planning` they clarify and plan, and your agent builds. " +
        "With scope `plan` they start from a `request` or an `anchor`, and stop at the approved plan.",
    ),
  plan: PlanField.nullish(),
  author: AuthorInput.nullish(),
  max_review_rounds: RoundCap.nullish(),
  external_id: ExternalId.nullish(),
  repository: Text.max(1000).nullish().describe("The path of the repository that the work is about."),
  checkout: CheckoutFacts.nullish().describe(
    "Where the work is done. The run then completes only on observed evidence.",
  ),
  planned_in: CheckoutFacts.nullish().describe(
    "For a run with no `checkout`: where its plan was made. The check of that branch's pull request then finds it.",
  ),
  pull_request: PullRequest.nullish().describe(
    "Its address, which the run's page links to. Once such a run has ended, its `external_id` starts a new one.",
  ),
  plan_of: Id.nullish().describe(
    "A run with an approved plan. This `full` run takes over its request, directions, plan, approval and checklist.",
  ),
  project_id: Id.nullish().describe("For people in several projects. A key has its own."),
  ...SUBMISSION_FIELDS,
});
export type CreateRunInput = z.infer<typeof CreateRunInput>;

type NewRun = {
  run: Omit<RunOrigin, "max_review_rounds" | "refused_before">;
  draft: Draft | undefined;
  carried?: CarriedApproval;
  /** The server's, for projects that set none. */
  default_cap: number;
};

export const createRun = defineReviewCommand({
  input: CreateRunInput,
  subject: (_state, _input, { run, draft }: NewRun) => ({ run, draft }),
  rule(context, input, { run, draft, carried, default_cap }: NewRun) {
    checkShape(run, draft);
    const max_review_rounds = roundCap(context.given, input.max_review_rounds) ?? default_cap;
    context.emit({ type: "run_created", run: { ...run, max_review_rounds } });
    if (context.run.phase === "intake") askForAnchor(context);
    if (draft && carried) carryApproval(context, draft, carried);
    else if (draft) addRevision(context, draft, input.rebuttals ?? []);
  },
});

function checkShape(
  { scope, anchor, request, builtin, checkout }: NewRun["run"],
  draft: Draft | undefined,
): void {
  if (checkout && (builtin || scope === "plan"))
    throw badField(
      ["checkout"],
      "A checkout is for work of your own agent. Use scope `full` or `tasks`, without `builtin`.",
    );
  if (builtin && scope === "plan" && !draft) {
    if (anchor || request) return;
    throw badField(["request"], "The built-in planner needs something to plan. Send `request` or `anchor`.");
  }
  if (builtin === "planning" && scope === "tasks")
    throw badField(["builtin"], "A `tasks` run has no planning. Send `builtin: true`, or use scope `full`.");
  if (scope === "plan" && !draft) throw badField(["plan"], "A `plan` run starts with a plan. Send `plan`.");
  if (scope === "tasks" && !anchor)
    throw badField(["anchor"], "A `tasks` run starts with an anchor. Send `anchor`.");
  if (scope === "tasks" && draft) {
    throw badField(["plan"], "A `tasks` run has no plan. Leave `plan` out, or use scope `full`.");
  }
  if (scope === "tasks" && request && !checkout)
    throw badField(["request"], "A `tasks` run takes a `request` only with a `checkout`.");
  if (scope === "full" && !anchor && !request) {
    throw badField(["anchor"], "A `full` run starts with an `anchor` or a `request`.");
  }
}

function roundCap({ settings, actor }: Circumstances, requested: number | null | undefined): number | null {
  const projectCap = settings.max_review_rounds;
  if (requested && projectCap !== null && requested > projectCap && actor.kind !== "person") {
    throw badField(
      ["max_review_rounds"],
      `This project allows at most ${projectCap} rounds. Ask for that or fewer.`,
    );
  }
  return requested ?? projectCap;
}

/** Whether a call under this run's `external_id`, with this plan or none, starts a new run. Otherwise this one answers. */
export function isSucceededBy(state: State, digest: string | undefined): boolean {
  const { run } = state;
  if (run.pull_request && run.checkout) return hasEnded(run);
  if (!digest || !hasEnded(run) || (run.scope !== "plan" && !run.checkout)) return false;
  // Work that follows the same plan again needs a signature of its own.
  return (Boolean(run.checkout) && run.status !== "failed") || !knownRevision(state, digest);
}

/** The next run under an `external_id` goes on with the same work, so rewording a plan does not shake off a refusal. */
export function inheritance({ run, plan }: State) {
  const stoppedAfterRefusal =
    run.status === "stopped" &&
    run.phase !== "build" &&
    (run.person_required || plan.revisions.some(isRefused));
  return { generation: run.generation + 1, person_required: run.status === "failed" || stoppedAfterRefusal };
}
