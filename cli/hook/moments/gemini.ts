import { optionalText, requiredText } from "@/cli/hook/agent";
import type { JsonObject } from "@/server/protocol/text";
import { answersMoment, type Moment, newContext, objectIn } from "./moment";

/** After this line, a prompt holds the files that it mentions. They may be ignored ones. */
const MENTIONED_FILES = "\n--- Content from referenced files ---";

export function geminiMoment(event: JsonObject): Moment | undefined {
  switch (requiredText(event, "hook_event_name")) {
    case "BeforeTool":
      return requiredText(event, "tool_name") === "exit_plan_mode" ? { kind: "plan" } : undefined;
    case "AfterTool": {
      const { llmContent, returnDisplay } = objectIn(event.tool_response);
      if (event.tool_name === "ask_user")
        return answersMoment(event, (_, index) => objectIn(objectIn(llmContent).answers)[index]);
      if (event.tool_name !== "exit_plan_mode") return;
      const text = /^Feedback: (.*)/s.exec(String(returnDisplay))?.[1];
      return { kind: "dialog", accepted: String(llmContent).startsWith("Plan approved"), text };
    }
    case "BeforeAgent":
      return { kind: "prompt", text: optionalText(optionalText(event.prompt)?.split(MENTIONED_FILES)[0]) };
    case "SessionStart":
      return newContext(event);
    case "AfterAgent":
      return {
        kind: "turn_end",
        message: optionalText(event.prompt_response) ?? "",
        accumulates: event.stop_hook_active === true,
      };
  }
}
