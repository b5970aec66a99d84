import { z } from "zod";
import { ListRunsInput, RevisionView, RunView } from "@/server/features/runs/wire";
import { planDigest } from "@/server/protocol/digest";
import { RootTaskAnchor } from "@/server/protocol/fields";
import { pageOf } from "@/server/protocol/paging";
import { isApprovedText } from "@/server/protocol/run/approved-text";
import { CreateRunInput } from "@/server/protocol/run/create-run";
import { PlanField } from "@/server/protocol/run/inputs";
import { dispute } from "@/server/protocol/run/submit-plan";
import type { JsonObject, Plan } from "@/server/protocol/text";
import { RunAnswer, RunLine, runAnswer } from "./answers";
import { defineTool, fingerprint, LONGEST_WAIT, RunId, type ToolContext, waitField } from "./define-tool";

const { scope, request, attachments, rebuttals } = CreateRunInput.shape;

const newRun = {
  ...CreateRunInput.pick({
    title: true,
    author: true,
    external_id: true,
    repository: true,
  }).shape,
  max_review_rounds: CreateRunInput.shape.max_review_rounds.describe(
    "To have fewer rounds than the project gives. Only a person can grant more.",
  ),
  // A copy without the schema's id, which would be published as a reference.
  anchor: z
    .strictObject(RootTaskAnchor.shape)
    .nullish()
    .describe("The goal, in the user's words. It never changes, and the result is validated against it."),
};

export const PageSize = z.int().min(1).max(100).default(20);

/** Without a name of the caller's, a run is named after its content, so that a re-sent call finds it. */
async function findOrCreate(context: ToolContext, { wait, ...input }: JsonObject, content: unknown = input) {
  // Over REST a program sets this. Here the model does, and must not loosen its own gate.
  const { max_review_rounds: asked } = input;
  const rounds = typeof asked === "number" && {
    max_review_rounds: Math.min(asked, await context.roundCap()),
  };
  const external_id = input.external_id ?? fingerprint(content);
  return context.call("runs.create", { ...input, ...rounds, wait, external_id });
}

function answerFor(plan: Plan, run: RunView) {
  const answer = runAnswer(run);
  if (run.approved_revision === null || isApprovedText(run, plan)) return answer;
  const warning = "The text that you sent is not the approved one, which `get_plan` gives.";
  return { ...answer, next: `${warning} ${answer.next}` };
}

export const RUN_TOOLS = [
  defineTool({
    name: "submit_plan",
    procedure: "runs.submitPlan",
    description:
      "Have a plan reviewed before you carry it out, and wait for the verdict. Go ahead only when `next` says so. " +
      "For a first plan leave `run_id` out, and state your model in `author`: that starts a run which ends at " +
      "approval. If changes are requested, send the whole changed plan with that `run_id`, and `rebuttals` for " +
      "findings that you disagree with. Rounds are limited, and an unchanged plan is never reviewed again: " +
      "to hear a verdict call `wait`, and to dispute one call `escalate`. " +
      "`title`, `anchor` and the run's other settings count only for a new run.",
    input: {
      run_id: RunId,
      plan: PlanField,
      rebuttals,
      attachments,
      ...newRun,
      wait: waitField(LONGEST_WAIT),
    },
    output: RunAnswer,
    async run({ run_id, ...input }, context) {
      const { plan, rebuttals, attachments, wait } = input;
      // Another title or author must not buy a refused plan a second review.
      const content = [planDigest(plan), input.repository ?? null];
      const run =
        run_id || context.caller?.kind === "token"
          ? await context.call("runs.submitPlan", {
              id: context.run(run_id),
              plan,
              rebuttals,
              attachments,
              wait,
            })
          : await findOrCreate(context, { ...input, scope: "plan" }, content);
      return answerFor(plan, run);
    },
  }),

  defineTool({
    name: "start_run",
    procedure: "runs.create",
    description:
      "Start work whose result is validated against an `anchor`. With scope `full`, call `submit_plan` next; " +
      "with `tasks` there is no plan. You then act as `root_trace_id`: do the work or `delegate` it, and finish " +
      "with `submit_task_report`. The same `external_id`, or the same arguments without one, finds the run " +
      "again; to do the same work afresh give a new `external_id`. To have only a plan reviewed, use `submit_plan`.",
    input: {
      scope: scope.exclude(["plan"]),
      ...newRun,
      request: request.describe(
        "In a `full` run, instead of an anchor: free text that a person turns into one.",
      ),
    },
    output: RunAnswer,
    run: async (input, context) => runAnswer(await findOrCreate(context, input)),
  }),

  defineTool({
    name: "escalate",
    procedure: "runs.escalate",
    description:
      "Park the run and ask a person to decide, when you dispute the findings or cannot go on. Then call `wait`.",
    input: { run_id: RunId, reason: dispute.input.shape.reason, wait: waitField(0) },
    output: RunAnswer,
    run: async ({ run_id, ...input }, { call, run }) =>
      runAnswer(await call("runs.escalate", { id: run(run_id), ...input })),
  }),

  defineTool({
    name: "get_run",
    procedure: "runs.get",
    description: "Read a run as it stands: its anchor, the open findings, and people's decisions and notes.",
    input: { run_id: RunId },
    output: RunAnswer.extend(
      RunView.pick({ anchor: true, request: true, directions: true, questions: true }).shape,
    ),
    run: async ({ run_id }, { call, run }) => runAnswer(await call("runs.get", { id: run(run_id) })),
  }),

  defineTool({
    name: "get_plan",
    procedure: "runs.revision",
    description: "Read the text of one revision of a run's plan, such as `approved_revision`.",
    input: { run_id: RunId, revision: z.int().min(1) },
    output: RevisionView.omit({ attachments: true }),
    run: ({ run_id, revision }, { call, run }) => call("runs.revision", { id: run(run_id), revision }),
  }),

  defineTool({
    name: "list_runs",
    procedure: "runs.list",
    description: "Find runs, newest first, such as one whose id you have lost.",
    input: {
      ...ListRunsInput.pick({ status: true, external_id: true, search: true, cursor: true }).shape,
      limit: PageSize,
    },
    output: pageOf(RunLine),
    run: (input, { call }) => call("runs.list", input),
  }),
];
