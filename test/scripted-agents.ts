import { readCall } from "@/server/features/agents/prompts/prompt";
import type { Json } from "./harness/caller";
import {
  agrees,
  approve,
  type Call,
  callTools,
  isChecklist,
  isValidation,
  type Script,
  type ToolCall,
  validates,
} from "./harness/models";
import { brief } from "./work";

export const PLANNER = "compatible:llama-test";
export const REVIEWER = "openai:gpt-test";
export const GOAL = {
  objective: "Write a guide to restoring the orders database",
  completion_criteria: ["It lists every step of a restore"],
  constraints: [],
};

const NO_GOAL = { objective: "", completion_criteria: [], constraints: [] };
export const asks = (...texts: string[]) => ({
  action: "ask",
  questions: texts.map((text) => ({ text, options: ["On-call engineers", "Everyone"] })),
  ...NO_GOAL,
});
export const proposes = (anchor = GOAL) => ({ action: "propose", questions: [], ...anchor });
export const plans = (plan: string, answers: object[] = []) => ({
  action: "submit",
  plan,
  answers,
  reason: "",
});

/** Who a request is for, with its material; `trace` is how a builder's trace stands. Null for a reviewer's. */
export function agentIn({ prompt }: Call) {
  const call = readCall(
    prompt.slice(prompt.search(/Countersign \w+ on trace(?![\s\S]*Countersign \w+ on trace)/)),
  );
  return call && { ...call, trace: JSON.parse(call.material.get("trace") ?? "null") as Json };
}
export type AgentCall = NonNullable<ReturnType<typeof agentIn>>;

export const storesDocument = (source: string, content: string): ToolCall => [
  "store_context",
  { kind: "document", source, summary: `The text of ${source}`, content },
];

export const reports = ({ attempt, refs }: Json): ToolCall => [
  "submit_task_report",
  {
    attempt,
    report: {
      summary: "The document is written.",
      outcome: "satisfied",
      validation: { hard_passed: true },
      next_step_suggestion: { direction: "ASCEND", reason: "It is done." },
      outputs: refs.slice(-1).map(({ ref_id }) => ({ ref_id })),
    },
  },
];

export const reviews = ({ child_trace_id, attempt }: Json, decision: string, fields = {}): ToolCall => [
  "review_task_result",
  { child_trace_id, attempt, decision, reason: "I read it.", ...fields },
];

/** A builder that splits in two until `depth`, reviews what comes back, writes a document and cites it. */
export function builds(trace: Json, depth: number) {
  if (trace.next_actions.length > 0)
    return callTools(
      ...trace.next_actions.map(({ id }) => ["take_action", { action_id: id, note: "Narrower." }]),
    );
  if (trace.pending_reviews.length > 0) {
    return callTools(
      ...trace.pending_reviews.map((review) =>
        reviews(review, review.allowed_decisions.includes("ASCEND") ? "ASCEND" : "FAIL"),
      ),
    );
  }
  if (trace.depth < depth && !trace.children.total) {
    const name = trace.depth === 0 ? "Part " : `${trace.title}.`;
    return callTools(["delegate", { children: [1, 2].map((part) => ({ brief: brief(name + part) })) }]);
  }
  if (trace.refs.length > 0) return callTools(reports(trace));
  const source = trace.depth === 0 ? "guide.md" : `${trace.title}.md`;
  return callTools(
    storesDocument(source, `# ${trace.title}\n\n1. Stop the writers.\n2. Restore the **newest** backup.`),
  );
}

type Part = (agent: AgentCall, call: Call) => ReturnType<Script>;

/** Scripted models that see a run through, except in the parts given. */
export function pipeline(
  parts: Partial<Record<AgentCall["role"], Part> & Record<"reviewer" | "validator", Script>> = {},
): Script {
  const cast = {
    clarifier: () => proposes(),
    planner: () => plans("# Restore guide\n\n1. Draft each part.\n2. Join them."),
    builder: ({ trace }) => builds(trace, 0),
    reviewer: ({ prompt }) => approve(prompt),
    validator: ({ prompt }) => validates(prompt),
    ...parts,
  };
  return (call) => {
    const agent = agentIn(call);
    if (agent) return cast[agent.role](agent, call);
    if (isChecklist(call.prompt)) return agrees(call.prompt);
    return isValidation(call.prompt) ? cast.validator(call) : cast.reviewer(call);
  };
}
