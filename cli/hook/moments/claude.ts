import { optionalText, requiredText } from "@/cli/hook/agent";
import { isFromCopilot } from "@/cli/hook/copilot-session";
import { readPart } from "@/cli/hook/read-part";
import { isRegularFile } from "@/local/regular-file";
import type { JsonObject } from "@/server/protocol/text";
import { answersMoment, type Moment, newContext, objectIn, objectsIn, seen, toolUse } from "./moment";

/** Only the text marks what comes from a sub-agent, a teammate or a background command. */
const NOTICE = /^\s*<(?:task-notification|agent-message|teammate-message|cross-session-message)\b/;

export const CLAUDE_TOOLS = {
  launch: ["Agent", "Task"],
  write: ["Write", "Edit", "MultiEdit", "NotebookEdit", "Bash"],
};

/** In the foreground, no event pairs an agent with its call until it has ended. The file beside its transcript does. */
function callOf(transcript: string | undefined): string | undefined {
  const beside = transcript?.replace(/\.jsonl$/, ".meta.json");
  return beside && isRegularFile(beside)
    ? optionalText(objectIn(readPart(beside, 0, 2 ** 16)).toolUseId)
    : undefined;
}

function beforeTool(event: JsonObject): Moment | undefined {
  const input = objectIn(event.tool_input);
  if (CLAUDE_TOOLS.write.includes(String(event.tool_name)))
    return toolUse(event, [input.file_path, input.notebook_path], input.run_in_background === true);
  if (!CLAUDE_TOOLS.launch.includes(String(event.tool_name))) return;
  const by = optionalText(event.agent_id);
  return seen({
    step: "launch",
    call: requiredText(event, "tool_use_id"),
    by,
    byCall:
      by &&
      callOf(`${optionalText(event.transcript_path)?.replace(/\.jsonl$/, "")}/subagents/agent-${by}.jsonl`),
    folder: optionalText(event.cwd),
    title: optionalText(input.description),
    prompt: optionalText(input.prompt),
    type: optionalText(input.subagent_type),
  });
}

function startOrStop(event: JsonObject): Moment | undefined {
  // Claude Code's own agents, such as the one that compacts, have no type.
  const title = optionalText(event.agent_type);
  if (!title) return;
  const names = { agent: requiredText(event, "agent_id"), title };
  if (event.hook_event_name === "SubagentStart")
    return seen({ step: "start", ...names, folder: optionalText(event.cwd) });
  const call = callOf(optionalText(event.agent_transcript_path));
  return seen({ step: "stop", ...names, call, message: optionalText(event.last_assistant_message) ?? "" });
}

export function claudeMoment(event: JsonObject): Moment | undefined {
  // Copilot CLI has a hook of its own, and no tool of this name.
  if (isFromCopilot(event) && event.tool_name !== "ExitPlanMode") return;
  const response = objectIn(event.tool_response);
  switch (requiredText(event, "hook_event_name")) {
    case "PreToolUse":
      return requiredText(event, "tool_name") === "ExitPlanMode" ? { kind: "plan" } : beforeTool(event);
    case "PermissionRequest":
      return requiredText(event, "tool_name") === "ExitPlanMode" ? { kind: "plan" } : undefined;
    case "SubagentStart":
    case "SubagentStop":
      return startOrStop(event);
    case "PostToolUse":
      if (CLAUDE_TOOLS.launch.includes(String(event.tool_name))) {
        const names = { call: optionalText(event.tool_use_id), agent: optionalText(response.agentId) };
        return seen({
          step: "return",
          ...names,
          by: optionalText(event.agent_id),
          ended: response.status === "completed",
        });
      }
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
