import { resolve } from "node:path";
import { paragraphs } from "@/cli/output/run-text";
import { printable } from "@/cli/output/terminal";
import { isRegularFile } from "@/cli/plans/read-text";
import { familyOf } from "@/server/protocol/review/families";
import type { JsonObject } from "@/server/protocol/text";
import { type Agent, type Approval, CONTINUED_TURN, optionalText, requiredText } from "./agent";
import { approvalText, arrivesWhole, lineBeside, NOT_APPROVED, withAdviceIfLong } from "./answer";
import { savePlan, withSavedPlan } from "./codex-plan-file";
import { isInteractiveSession, planInTranscript } from "./codex-transcript";
import { proposedPlan } from "./proposed-plan";

/** The next call finds the plan in the same turn, so the model need not retype it, and cannot mistype it. */
const END_THE_TURN = "Do not repeat or change the plan. End your turn now, with one short sentence.";

function findPlan(event: JsonObject): { text?: string; attended?: boolean } {
  const message = optionalText(event.last_assistant_message);
  const text = message && proposedPlan(message);
  const named = optionalText(event.transcript_path);
  const path = named && resolve(optionalText(event.cwd) ?? "", named);
  if (path && isRegularFile(path)) {
    const found = text ?? planInTranscript(path, requiredText(event, "turn_id"));
    return { text: found, attended: found !== undefined && isInteractiveSession(path) };
  }
  // A turn that ends in a plan has no message, and only the transcript tells.
  if (path && !message) throw new Error(`Cannot read the transcript at ${path}.`);
  return { text };
}

function askForApprovedText(answer: Approval): string {
  const whole = paragraphs(approvalText(answer), "Present exactly that text as your plan.");
  // Codex escapes markup on the way to the model.
  const isPlain = printable(answer.plan) === answer.plan && !/[<>&]/.test(answer.plan);
  if (isPlain && arrivesWhole(whole)) return whole;
  return paragraphs(
    answer.message,
    "The approved text is in the file named below. Read it. Then present this one line, and nothing else, as your plan:",
    savePlan(answer.plan),
  );
}

/** Codex has no plan event, so this runs at the end of every turn. It can send the model back to work, or halt it. */
export const codex: Agent = {
  async readPlan(event) {
    if (requiredText(event, "hook_event_name") !== "Stop") return;
    const { text, attended = false } = findPlan(event);
    if (text === undefined) return;
    const model = optionalText(event.model);
    return {
      text: await withSavedPlan(text),
      attended,
      session: requiredText(event, "session_id"),
      // A turn that a hook has prolonged is not the user speaking, whatever its id.
      turn: event.stop_hook_active === true ? CONTINUED_TURN : requiredText(event, "turn_id"),
      author: { name: "Codex", model, family: familyOf({ model }) ?? "openai" },
    };
  },

  reply(answer, { event, auto, presented }) {
    const systemMessage = answer.headline;
    function sendBack(text: string) {
      const reason = withAdviceIfLong(text);
      return { decision: "block", reason, systemMessage: lineBeside(reason, answer, presented?.attended) };
    }
    // Codex does not cap blocks, so an answer that could loop for ever halts it the second time.
    // It still offers to implement the plan then.
    const halt = { continue: false, stopReason: NOT_APPROVED, systemMessage };

    switch (answer.kind) {
      case "waiting":
        return sendBack(paragraphs(answer.message, END_THE_TURN));
      case "changes_requested":
        return answer.stuck ? halt : sendBack(answer.message);
      case "rejected":
        return answer.repeated ? halt : sendBack(answer.message);
      case "not_reviewed":
        if (!auto) return { systemMessage: `${systemMessage}\n${NOT_APPROVED}` };
        return event.stop_hook_active === true || answer.stuck ? halt : sendBack(answer.message);
      case "approved":
        if (answer.replaced) return answer.repeated ? halt : sendBack(askForApprovedText(answer));
        return answer.hasNotes && !answer.repeated
          ? sendBack(paragraphs(answer.message, `Keep these notes in mind. ${END_THE_TURN}`))
          : { systemMessage };
    }
  },
};
