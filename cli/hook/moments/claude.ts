import { optionalText, requiredText } from "@/cli/hook/agent";
import type { JsonObject } from "@/server/protocol/text";
import { answersMoment, type Moment, newContext, objectIn, objectsIn } from "./moment";

/** Only the text marks what comes from a sub-agent, a teammate or a background command. */
const NOTICE = /^\s*<(?:task-notification|agent-message|teammate-message|cross-session-message)\b/;

export function claudeMoment(event: JsonObject): Moment | undefined {
  const response = objectIn(event.tool_response);
  switch (requiredText(event, "hook_event_name")) {
    case "PreToolUse":
    case "PermissionRequest":
      return requiredText(event, "tool_name") === "ExitPlanMode" ? { kind: "plan" } : undefined;
    case "PostToolUse":
      if (event.tool_name === "AskUserQuestion")
        return answersMoment(event, ({ question }) => objectIn(response.answers)[String(question)]);
      if (event.tool_name !== "ExitPlanMode" || event.agent_id) return;
      return { kind: "dialog", accepted: true, plan: optionalText(response.plan) };
    case "UserPromptSubmit": {
      const text = optionalText(event.prompt);
      const isNotice = Boolean(event.agent_id) || NOTICE.test(text ?? "");
      return { kind: "prompt", text: isNotice ? undefined : text, turn: optionalText(event.prompt_id) };
    }
    case "SessionStart":
      return newContext(event);
    case "Stop":
      return {
        kind: "turn_end",
        message: optionalText(event.last_assistant_message) ?? "",
        pauses: objectsIn(event.background_tasks).some(
          ({ type }) => type === "subagent" || type === "workflow",
        ),
        scheduled: objectsIn(event.session_crons).flatMap(({ prompt }) => optionalText(prompt) ?? []),
      };
  }
}
