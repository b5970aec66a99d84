import { paragraphs } from "@/cli/output/run-text";
import { printable } from "@/cli/output/terminal";
import { readTextFile } from "@/cli/plans/read-text";
import { isRegularFile } from "@/local/regular-file";
import { familyOf } from "@/server/protocol/review/families";
import { type Agent, type Approval, CONTINUED_TURN, optionalText, requiredText } from "./agent";
import { approvalText, arrivesWhole, lineBeside, NOT_APPROVED, withAdviceIfLong } from "./answer";
import { savePlan, withSavedPlan } from "./codex-plan-file";
import { findPlan } from "./codex-transcript";
import { IMPLEMENT_FILE } from "./moments/codex";

/** The next call finds the plan in the same turn, so the model need not retype it, and cannot mistype it. */
const END_THE_TURN = "Do not repeat or change the plan. End your turn now, with one short sentence.";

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
  author(event) {
    const model = optionalText(event.model);
    return { name: "Codex", model, family: familyOf({ model }) ?? "openai" };
  },
  hearsApproval: false,

  async carriedPlan({ prompt }) {
    const path = IMPLEMENT_FILE.exec(optionalText(prompt)?.trim() ?? "")?.[1];
    return path && isRegularFile(path) ? withSavedPlan(await readTextFile(path)) : null;
  },

  async readPlan(event) {
    const { text = "", attended = false } = findPlan(event);
    return {
      text: await withSavedPlan(text),
      attended,
      session: requiredText(event, "session_id"),
      // A turn that a hook has prolonged is not the user speaking, whatever its id.
      turn: event.stop_hook_active === true ? CONTINUED_TURN : requiredText(event, "turn_id"),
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
