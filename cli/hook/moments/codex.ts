import { optionalText, requiredText } from "@/cli/hook/agent";
import { findPlan } from "@/cli/hook/codex-transcript";
import type { JsonObject } from "@/server/protocol/text";
import { answersMoment, type Moment, newContext, objectIn } from "./moment";

// A Yes at Codex's dialog arrives as one of these prompts. The second comes with a cleared context.
const IMPLEMENT = "Implement the plan.";
export const IMPLEMENT_FILE = /^Read the approved plan at (.+approved-plan\.md) and implement it\.$/;

export function codexMoment(event: JsonObject): Moment | undefined {
  const name = requiredText(event, "hook_event_name");
  switch (name) {
    case "Stop":
      if (findPlan(event).text !== undefined) return { kind: "plan" };
      return { kind: "turn_end", message: optionalText(event.last_assistant_message) ?? "" };
    case "UserPromptSubmit": {
      if (event.agent_id) return;
      const text = optionalText(event.prompt);
      const accepts = text?.trim() === IMPLEMENT || IMPLEMENT_FILE.test(text?.trim() ?? "");
      return { kind: "prompt", text: accepts ? undefined : text, turn: optionalText(event.turn_id), accepts };
    }
    case "PostToolUse": {
      if (event.tool_name !== "request_user_input") return;
      const answers = objectIn(objectIn(event.tool_response).answers);
      return answersMoment(event, ({ id }) => objectIn(answers[String(id)]).answers);
    }
    case "SessionStart":
      return newContext(event);
    case "SubagentStart":
    case "SubagentStop":
      return { kind: "sub_agent", id: requiredText(event, "agent_id"), running: name === "SubagentStart" };
  }
}
