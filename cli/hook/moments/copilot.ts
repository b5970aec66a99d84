import { optionalText, requiredText } from "@/cli/hook/agent";
import { sessionFile } from "@/cli/hook/copilot-session";
import { readPart } from "@/cli/hook/read-part";
import { isRegularFile } from "@/local/regular-file";
import { LIMITS } from "@/server/protocol/limits";
import type { JsonObject } from "@/server/protocol/text";
import { answersMoment, type Moment, objectIn, patchedFiles, seen, toolUse } from "./moment";

/** Under events with Claude Code's names, Copilot CLI gives its tools Claude Code's names too, where there is one. */
export const COPILOT_TOOLS = {
  wait: ["Agent", "read_agent"],
  write: ["Write", "Edit", "Bash"],
};

/** What plan mode and fleet mode put before the user's words. */
const PREAMBLE =
  /^(?:\[\[PLAN\]\] )?(?:I want to create an implementation plan\. Please:\n.*?(?:\nMy request: |$)|You are now in fleet mode\..*?(?:\nUser request: |$))?/s;
/** Only the text marks what comes from a sub-agent, a background command, a schedule or autopilot. */
const NOTICE =
  /^\s*(?:<system_notification>|\[Scheduled prompt #|You have not yet marked the task as complete|You called task_complete )/;
const FEEDBACK =
  /^Plan not approved\. User feedback:\n\n(?!User requested changes but did not provide)(.+)\n\nPlease update the plan/s;
const ANSWER = /^User (?:responded|selected):\s*(.+)/s;

/** Its message is in the transcript, which is read only if there is work to judge. */
const TURN_END: Moment = { kind: "turn_end", message: "" };

function beforeTool(event: JsonObject): Moment | undefined {
  const tool = requiredText(event, "tool_name");
  if (tool === "exit_plan_mode") return { kind: "plan" };
  // With no terminal, Copilot CLI exits after this tool, whatever a hook says at the stop that follows.
  if (tool === "task_complete") return event.agent_id ? undefined : TURN_END;
  if (!COPILOT_TOOLS.write.includes(tool)) return;
  const { tool_input } = event;
  const { path, mode } = objectIn(tool_input);
  return toolUse(event, typeof tool_input === "string" ? patchedFiles(tool_input) : [path], mode === "async");
}

function dialogMoment(event: JsonObject, result: string): Moment {
  if (!result.startsWith("Plan approved"))
    return { kind: "dialog", accepted: false, text: FEEDBACK.exec(result)?.[1] };
  const file = sessionFile(event, "plan.md");
  return {
    kind: "dialog",
    accepted: true,
    plan: isRegularFile(file) ? optionalText(readPart(file, 0, LIMITS.planBytes)) : undefined,
    later: result.includes("without automatic execution"),
  };
}

function afterTool(event: JsonObject): Moment | undefined {
  const by = optionalText(event.agent_id);
  if (COPILOT_TOOLS.wait.includes(String(event.tool_name))) return seen({ step: "return", by });
  const result = optionalText(objectIn(event.tool_result).text_result_for_llm) ?? "";
  if (event.tool_name === "exit_plan_mode") return by ? undefined : dialogMoment(event, result);
  if (event.tool_name !== "AskUserQuestion") return;
  const { message, question = message } = objectIn(event.tool_input);
  return answersMoment({ tool_input: { questions: [{ question }] } }, () => ANSWER.exec(result)?.[1]);
}

/** No event pairs a sub-agent with the call that started it, so its first prompt stands for that call. */
function subAgentMoment(event: JsonObject, name: string): Moment | undefined {
  const parent = optionalText(event.parent_agent_id);
  const names = {
    agent: requiredText(event, "agent_id"),
    by: parent === event.session_id ? undefined : parent,
  };
  const [type, folder, prompt] = [event.agent_type, event.cwd, event.prompt].map(optionalText);
  switch (name) {
    case "SubagentStart":
      return seen({ step: "start", ...names, title: type, folder });
    case "UserPromptSubmit":
      return seen({ step: "launch", ...names, call: names.agent, prompt, type, folder });
    case "SubagentStop":
      return seen({ step: "stop", ...names, message: optionalText(event.last_assistant_message) ?? "" });
  }
}

export function copilotMoment(event: JsonObject): Moment | undefined {
  const name = requiredText(event, "hook_event_name");
  if (name === "PreToolUse") return beforeTool(event);
  if (name === "PostToolUse") return afterTool(event);
  if (event.agent_id) return subAgentMoment(event, name);
  if (name === "Stop") return TURN_END;
  if (name !== "UserPromptSubmit") return;
  const text = optionalText(optionalText(event.prompt)?.replace(PREAMBLE, ""));
  return { kind: "prompt", text: NOTICE.test(text ?? "") ? undefined : text };
}
