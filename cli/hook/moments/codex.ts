import { optionalText, requiredText } from "@/cli/hook/agent";
import { findPlan, originInTranscript } from "@/cli/hook/codex-transcript";
import { isRegularFile } from "@/local/regular-file";
import type { JsonObject } from "@/server/protocol/text";
import { answersMoment, type Moment, newContext, objectIn, patchedFiles, seen, toolUse } from "./moment";

// A Yes at Codex's dialog arrives as one of these prompts. The second comes with a cleared context.
const IMPLEMENT = "Implement the plan.";
export const IMPLEMENT_FILE = /^Read the approved plan at (.+approved-plan\.md) and implement it\.$/;

export const CODEX_TOOLS = {
  launch: ["collaborationspawn_agent", "spawn_agent"],
  wait: ["collaborationwait_agent", "wait_agent"],
  write: ["apply_patch", "Bash"],
};

/** With some models the brief is encrypted, and nothing but its form says so. */
const CIPHERTEXT = /^[\w+/=.:-]{40,}$/;

function beforeTool(event: JsonObject): Moment | undefined {
  const input = objectIn(event.tool_input);
  if (CODEX_TOOLS.write.includes(String(event.tool_name))) {
    const patch = event.tool_name === "apply_patch" ? String(input.command) : "";
    return toolUse(event, patchedFiles(patch));
  }
  if (!CODEX_TOOLS.launch.includes(String(event.tool_name))) return;
  const [by, title, message] = [event.agent_id, input.task_name, input.message].map(optionalText);
  const prompt = message && !CIPHERTEXT.test(message) ? message : undefined;
  return seen({
    step: "launch",
    call: requiredText(event, "tool_use_id"),
    name: `${by ?? ""}/${title}`,
    by,
    title,
    prompt,
    needsStart: true,
    folder: optionalText(event.cwd),
  });
}

/** Only the first line of a sub-agent's transcript says which call it came from. */
function namesOf(event: JsonObject, transcript: unknown) {
  const own = { agent: requiredText(event, "agent_id"), turn: optionalText(event.turn_id) };
  const path = optionalText(transcript);
  const { parent, title } = path && isRegularFile(path) ? originInTranscript(path) : {};
  const by = parent === event.session_id ? undefined : parent;
  return title ? { ...own, by, title, name: `${by ?? ""}/${title}` } : own;
}

export function codexMoment(event: JsonObject): Moment | undefined {
  switch (requiredText(event, "hook_event_name")) {
    case "Stop":
      if (findPlan(event).text !== undefined) return { kind: "plan" };
      return { kind: "turn_end", message: optionalText(event.last_assistant_message) ?? "", waits: true };
    case "PreToolUse":
      return beforeTool(event);
    case "UserPromptSubmit": {
      if (event.agent_id) return;
      const text = optionalText(event.prompt);
      const accepts = text?.trim() === IMPLEMENT || IMPLEMENT_FILE.test(text?.trim() ?? "");
      return { kind: "prompt", text: accepts ? undefined : text, turn: optionalText(event.turn_id), accepts };
    }
    case "PostToolUse": {
      if (CODEX_TOOLS.wait.includes(String(event.tool_name)))
        return seen({ step: "return", by: optionalText(event.agent_id) });
      if (event.tool_name !== "request_user_input") return;
      const answers = objectIn(objectIn(event.tool_response).answers);
      return answersMoment(event, ({ id }) => objectIn(answers[String(id)]).answers);
    }
    case "SessionStart":
      return newContext(event);
    case "SubagentStart":
      return seen({
        step: "start",
        ...namesOf(event, event.transcript_path),
        folder: optionalText(event.cwd),
      });
    case "SubagentStop":
      return seen({
        step: "stop",
        ...namesOf(event, event.agent_transcript_path),
        message: optionalText(event.last_assistant_message) ?? "",
      });
  }
}
