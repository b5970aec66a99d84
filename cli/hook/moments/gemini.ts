import { optionalText, requiredText } from "@/cli/hook/agent";
import type { JsonObject } from "@/server/protocol/text";
import { answersMoment, type Moment, newContext, objectIn, seen } from "./moment";

/** After this line, a prompt holds the files that it mentions. They may be ignored ones. */
const MENTIONED_FILES = "\n--- Content from referenced files ---";

/** Each kind of sub-agent has a result of its own shape. */
function resultText(result: unknown): string {
  const { response = result, ...rest } = objectIn(result);
  const text = Object.keys(rest).length > 0 ? objectIn(result) : response;
  return typeof text === "string" ? text : JSON.stringify(text ?? "", null, 2);
}

/** Gemini CLI has no event and no id for a sub-agent, only the tools that start and end one. */
function beforeTool(event: JsonObject): Moment | undefined {
  const input = objectIn(event.tool_input);
  if (event.tool_name === "complete_task")
    return seen({ step: "stop", message: resultText(input.result ?? input) });
  if (event.tool_name !== "invoke_agent") return;
  const prompt = optionalText(input.prompt);
  const call = `${event.timestamp} ${prompt}`;
  return seen({
    step: "launch",
    call,
    name: prompt,
    prompt,
    type: optionalText(input.agent_name),
    unseen: true,
  });
}

export function geminiMoment(event: JsonObject): Moment | undefined {
  switch (requiredText(event, "hook_event_name")) {
    case "BeforeTool":
      return requiredText(event, "tool_name") === "exit_plan_mode" ? { kind: "plan" } : beforeTool(event);
    case "AfterTool": {
      const { llmContent, returnDisplay } = objectIn(event.tool_response);
      if (event.tool_name === "invoke_agent") {
        const { terminateReason, result } = objectIn(returnDisplay);
        const message = terminateReason === "GOAL" ? resultText(result) : undefined;
        return seen({
          step: "return",
          name: optionalText(objectIn(event.tool_input).prompt),
          ended: true,
          message,
        });
      }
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
