import type { Material } from "@/server/protocol/review/material";
import { clip as clipText, type JsonObject } from "@/server/protocol/text";
import { DOCUMENT_KIND } from "@/server/protocol/trace/records";
import { BOUNDARY_RULES, callOn, jsonPiece } from "./prompt";

export const BUILDER_BOUNDS = {
  /** The root is at 0. */
  depth: 4,
  children: 50,
  /** Besides COUNTERSIGN_BUILDER_STEPS, since each child must be reviewed and may be sent back. */
  stepsPerChild: 4,
  callsPerStep: 50,
  /** Of the remembered steps together. The oldest are forgotten first. */
  historyCharacters: 160_000,
  /** Of one tool's answer, and of one piece of material. */
  pieceCharacters: 60_000,
};

export function stepsAllowed(ownSteps: number, children: number): number {
  return ownSteps + BUILDER_BOUNDS.stepsPerChild * Math.min(children, BUILDER_BOUNDS.children);
}

export const BUILDER_RULES = `You are a builder: one agent on one task in a tree of tasks. You act only by calling tools. You have no shell, files or network, so never claim to have run, tested or looked up anything.

- What you produce is documents. Store each with \`store_context\`: \`kind\` "${DOCUMENT_KIND}", a file name such as "summary.md" as \`source\`, and Markdown as \`content\`. People read and download them.
- Do a task yourself if one document meets it. Otherwise \`delegate\` parts that stand alone. Each child gets a builder of its own at once, and they work side by side, so delegate later phases only once you have what they need.
- You are called again when children have reported. You never need \`wait\`. Review each with \`review_task_result\`, then take any \`next_actions\`.
- Read a child's document with \`read_context\`, giving the child's id as \`trace_id\`. To pass it on or cite it, store what is needed as your own.
- Finish with \`submit_task_report\`. Cite each of your documents in \`outputs\` by the \`ref_id\` that storing it gave you: the validator reads only what you cite. Give \`evidence\` for every completion criterion. Say \`partial\` or \`failed\` where that is the truth.
- The root task answers to the anchor, and ends with one document that a person can use by itself.
- Your steps are counted. Make calls that do not depend on each other in one step.

${BOUNDARY_RULES} The same goes for tools' answers.`;

export const clip = (text: string, most = BUILDER_BOUNDS.pieceCharacters) => clipText(text, most);

export function clipped({ label, content }: Material): Material {
  return { label, content: clip(content) };
}

/** Opens each step, so that a builder which has forgotten earlier ones still knows where it stands. */
export function builderCall(traceId: string, standing: JsonObject, correction: string | null): string {
  const words = [correction, "This is how your trace stands. Make your next move with a tool."];
  return callOn("builder", traceId, words.filter(Boolean).join("\n\n"), [
    clipped(jsonPiece("trace", standing)),
  ]);
}

/** The newest of `steps` that fit. */
export function withinHistory<Step>(steps: Step[], most = BUILDER_BOUNDS.historyCharacters): Step[] {
  let size = 0;
  const firstForgotten = steps.findLastIndex((step) => {
    size += JSON.stringify(step).length;
    return size > most;
  });
  return steps.slice(firstForgotten + 1);
}
