import type { z } from "zod";
import type { TraceAnswer } from "@/server/features/tools/answers";
import type { JsonObject } from "@/server/protocol/text";
import { DOCUMENT_KIND } from "@/server/protocol/trace/records";

export type ToolCall = { name: string; input: JsonObject };

type TraceState = z.infer<typeof TraceAnswer> & { depth: number; refs: { ref_id: string; kind: string }[] };

const OPTIONS = "Weigh the options";
const PARTS = new Map([
  ["root", ["Describe the present state", OPTIONS]],
  [OPTIONS, ["Set out the smallest change", "Set out the thorough change"]],
]);

/** The next call of a built-in builder on a visitor's own run. It gives every request the same small tree. */
export function build(material: Map<string, string>): ToolCall {
  const trace: TraceState = JSON.parse(material.get("trace") ?? "");
  const [[action], [pending]] = [trace.next_actions, trace.pending_reviews];
  if (action) return { name: "take_action", input: { action_id: action.id, note: "As the review asked." } };
  if (pending) {
    const { child_trace_id, attempt, allowed_decisions } = pending;
    const ruling = allowed_decisions.includes("ASCEND")
      ? { decision: "ASCEND", reason: "The validator found every criterion met." }
      : { decision: attempt < 3 ? "REVISE_CHILD" : "FAIL", reason: "It did not pass validation." };
    return { name: "review_task_result", input: { child_trace_id, attempt, ...ruling } };
  }

  const parts = PARTS.get(trace.depth === 0 ? "root" : trace.title);
  if (parts && !trace.children.total) {
    const children = parts.map((objective) => ({
      brief: {
        objective,
        reason: "The recommendation rests on it.",
        completion_criteria: ["A document covers it."],
        expected_outputs: ["One document"],
      },
    }));
    return { name: "delegate", input: { children } };
  }

  const document = trace.refs.findLast(({ kind }) => kind === DOCUMENT_KIND);
  if (!document) {
    const source =
      trace.depth === 0 ? "recommendation.md" : `${trace.title.toLowerCase().replace(/\W+/g, "-")}.md`;
    const content = `# ${trace.title}\n\nThis document is a placeholder from the demo's scripted model. With a real model in \`COUNTERSIGN_PLANNER\`, the builder's work is here, and a model of another family has checked it against the brief.\n`;
    return { name: "store_context", input: { kind: DOCUMENT_KIND, source, summary: trace.title, content } };
  }
  const report = {
    summary: "The document is written. It is a placeholder, since the demo's model is a script.",
    outcome: "satisfied",
    validation: { hard_passed: true },
    next_step_suggestion: { direction: "ASCEND", reason: "Nothing is left to do." },
    outputs: [{ ref_id: document.ref_id }],
    evidence: [{ observed: `The document is stored as ${document.ref_id}.` }],
  };
  return { name: "submit_task_report", input: { attempt: trace.attempt, report } };
}
