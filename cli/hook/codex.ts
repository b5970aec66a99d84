import { familyOf } from "@/server/protocol/review/families";
import { type Agent, CONTINUED_TURN, optionalText, requiredText } from "./agent";
import { planInTranscript, proposedPlan } from "./codex-transcript";

/** Codex has no plan event, so this runs at the end of every turn. It can send the model back to work, or halt it. */
export const codex: Agent = {
  defaultSeconds: 570,

  async readPlan(event) {
    if (requiredText(event, "hook_event_name") !== "Stop") return;
    const transcript = optionalText(event.transcript_path);
    const turn = requiredText(event, "turn_id");
    const text =
      proposedPlan(event.last_assistant_message) ??
      (transcript && (await planInTranscript(transcript, turn)));
    if (text === undefined) return;
    const model = optionalText(event.model);
    return {
      text,
      session: requiredText(event, "session_id"),
      // A turn that a hook has prolonged is not the user speaking, whatever its id.
      turn: event.stop_hook_active === true ? CONTINUED_TURN : turn,
      author: { name: "Codex", model, family: familyOf({ model }) ?? "openai" },
    };
  },

  reply(answer, { event, auto }) {
    const systemMessage = answer.headline;
    const sendBack = (reason: string) => ({ decision: "block", reason, systemMessage });
    // Codex does not cap blocks, so whatever could go round for ever halts the second time.
    const halt = { continue: false, stopReason: answer.message, systemMessage };

    switch (answer.kind) {
      case "changes_requested":
        return sendBack(answer.message);
      case "rejected":
        return answer.repeated ? halt : sendBack(answer.message);
      case "not_reviewed":
        if (!auto) return { systemMessage };
        return event.stop_hook_active === true ? halt : sendBack(answer.message);
      case "approved":
        if (answer.replaced && answer.repeated) return halt;
        if (answer.replaced) {
          return sendBack(`${answer.message}\n\nPresent exactly that text as your plan.`);
        }
        return answer.hasNotes && !answer.repeated
          ? sendBack(
              `${answer.message}\n\nKeep these notes in mind, and present the same plan again, unchanged.`,
            )
          : { systemMessage };
    }
  },
};
