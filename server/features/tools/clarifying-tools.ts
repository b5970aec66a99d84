import { z } from "zod";
import { RootTaskAnchor } from "@/server/protocol/fields";
import { askQuestions } from "@/server/protocol/run/clarify";
import { RunAnswer, runAnswer } from "./answers";
import { defineTool, RunId, waitField } from "./define-tool";

export const CLARIFYING_TOOLS = [
  defineTool({
    name: "ask_questions",
    procedure: "runs.ask",
    description: "Ask a person up to 5 questions on a run's request. Then wait, and get_run.",
    input: { run_id: RunId, questions: askQuestions.input.shape.questions, wait: waitField(0) },
    output: RunAnswer,
    run: async ({ run_id, ...input }, { call, run }) =>
      runAnswer(await call("runs.ask", { id: run(run_id), ...input }, { once: true })),
  }),

  defineTool({
    name: "propose_anchor",
    procedure: "runs.proposeAnchor",
    description: "Propose an anchor for a run's request. Then wait, and get_run.",
    input: { run_id: RunId, anchor: z.strictObject(RootTaskAnchor.shape), wait: waitField(0) },
    output: RunAnswer,
    run: async ({ run_id, ...input }, { call, run }) =>
      runAnswer(await call("runs.proposeAnchor", { id: run(run_id), ...input }, { once: true })),
  }),
];
