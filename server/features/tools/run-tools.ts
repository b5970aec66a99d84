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
import { ListedRun, RunAnswer, runAnswer } from "./answers";
import { defineTool, fingerprint, LONGEST_WAIT, RunId, type ToolContext, waitField } from "./define-tool";

const { scope, request, attachments, rebuttals } = CreateRunInput.shape;

const newRun = {
  ...CreateRunInput.pick({
    title: true,
    author: true,
    external_id: true,
    repository: true,
    max_review_rounds: true,
  }).shape,
  // A copy without the schema's id, which would be published as a reference.
  anchor: z.strictObject(RootTaskAnchor.shape).nullish(),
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
      "Have a plan reviewed; go ahead only when `next` says so. First time: no run_id, and your model in " +
      "author. If changes are requested, send the whole changed plan with run_id, and rebuttals of findings " +
      "you dispute. An unchanged plan is never reviewed again. attachments: files it cites.",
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
      "Start work that is validated against an anchor (the user's goal), then act as root_trace_id. Scope " +
      "full needs submit_plan next, and may begin from a request instead; tasks has no plan. To redo the " +
      "same work, give a new external_id.",
    input: {
      scope: scope.exclude(["plan"]),
      ...newRun,
      request,
    },
    output: RunAnswer,
    run: async (input, context) => runAnswer(await findOrCreate(context, input)),
  }),

  defineTool({
    name: "escalate",
    procedure: "runs.escalate",
    description: "Park the run for a person, if you dispute findings or cannot go on. Then wait.",
    input: { run_id: RunId, reason: dispute.input.shape.reason, wait: waitField(0) },
    output: RunAnswer,
    run: async ({ run_id, ...input }, { call, run }) =>
      runAnswer(await call("runs.escalate", { id: run(run_id), ...input })),
  }),

  defineTool({
    name: "get_run",
    procedure: "runs.get",
    description: "Read a run's anchor, open findings and people's notes.",
    input: { run_id: RunId },
    output: RunAnswer.extend(
      RunView.pick({ anchor: true, request: true, directions: true, questions: true }).shape,
    ),
    run: async ({ run_id }, { call, run }) => runAnswer(await call("runs.get", { id: run(run_id) })),
  }),

  defineTool({
    name: "get_plan",
    procedure: "runs.revision",
    description: "Read a revision of the plan.",
    input: { run_id: RunId, revision: z.int().min(1) },
    output: RevisionView.omit({ attachments: true }),
    run: ({ run_id, revision }, { call, run }) => call("runs.revision", { id: run(run_id), revision }),
  }),

  defineTool({
    name: "list_runs",
    procedure: "runs.list",
    description: "Find runs, newest first.",
    input: {
      ...ListRunsInput.pick({
        status: true,
        progress: true,
        repository: true,
        branch: true,
        external_id: true,
        search: true,
        cursor: true,
      }).shape,
      limit: PageSize,
    },
    output: pageOf(ListedRun),
    run: (input, { call }) => call("runs.list", input),
  }),
];
