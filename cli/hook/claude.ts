import { isAbsolute } from "node:path";
import { isRegularFile, readTextFile } from "@/cli/plans/read-text";
import { isJsonObject, type JsonObject } from "@/server/protocol/text";
import { type Agent, type Answer, optionalText, requiredText } from "./agent";

const GATED_EVENTS = ["PreToolUse", "PermissionRequest"];

const toolInput = (event: JsonObject) => (isJsonObject(event.tool_input) ? event.tool_input : {});

function decisionFor(answer: Answer, auto: boolean): "allow" | "ask" | "deny" {
  if (answer.kind === "approved") return auto || answer.by === "person" ? "allow" : "ask";
  return answer.kind === "not_reviewed" && !auto ? "ask" : "deny";
}

export const claude: Agent = {
  defaultSeconds: 570,

  async readPlan(event) {
    if (!GATED_EVENTS.includes(requiredText(event, "hook_event_name"))) return;
    if (requiredText(event, "tool_name") !== "ExitPlanMode") return;
    const input = toolInput(event);
    const named = optionalText(input.planFilePath);
    // The inline copy can lag behind the file.
    const path =
      named && isAbsolute(named) && /\.md$/i.test(named) && isRegularFile(named) ? named : undefined;
    return {
      text: path ? await readTextFile(path) : requiredText(input, "plan"),
      path,
      session: [requiredText(event, "session_id"), named].filter(Boolean).join(":"),
      turn: optionalText(event.prompt_id),
      author: { name: "Claude Code", family: "anthropic" },
    };
  },

  reply(answer, { event, auto }) {
    const decision = decisionFor(answer, auto);
    // Claude Code drops an allow that comes without the tool's input.
    const updatedInput =
      answer.kind === "approved" && decision === "allow"
        ? { ...toolInput(event), plan: answer.plan }
        : undefined;
    const systemMessage = answer.headline;

    if (event.hook_event_name === "PermissionRequest") {
      if (decision === "ask") return { systemMessage };
      const behaviour = updatedInput
        ? { behavior: "allow", updatedInput }
        : { behavior: "deny", message: answer.message };
      return {
        systemMessage,
        hookSpecificOutput: { hookEventName: "PermissionRequest", decision: behaviour },
      };
    }
    return {
      systemMessage,
      hookSpecificOutput: {
        hookEventName: "PreToolUse",
        permissionDecision: decision,
        // The model reads the reason of a denial; the user reads any other.
        permissionDecisionReason: decision === "deny" ? answer.message : answer.headline,
        additionalContext: answer.kind === "approved" ? answer.message : undefined,
        updatedInput,
      },
    };
  },
};
