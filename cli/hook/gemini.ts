import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { isRegularFile, readTextFile } from "@/cli/plans/read-text";
import { nameWithin } from "@/local/name-within";
import { isJsonObject, type JsonObject } from "@/server/protocol/text";
import { type Agent, optionalText, requiredText } from "./agent";

function isPlanEvent(event: JsonObject, name: string): boolean {
  return (
    requiredText(event, "hook_event_name") === name && requiredText(event, "tool_name") === "exit_plan_mode"
  );
}

/** The file that Gemini CLI will use: it tries the name from the project, then from its plans folder. */
function planPath(event: JsonObject): string {
  const plans = optionalText(process.env.GEMINI_PLANS_DIR);
  if (!plans) throw new Error("GEMINI_PLANS_DIR is not set, so the plan cannot be found.");
  const name = requiredText(isJsonObject(event.tool_input) ? event.tool_input : {}, "plan_filename").trim();
  const path = [resolve(requiredText(event, "cwd"), name), resolve(plans, name)]
    .filter(isRegularFile)
    .map((file) => realpathSync.native(file))
    .find((file) => nameWithin(realpathSync.native(plans), file));
  if (!path) throw new Error(`There is no plan named ${name} in ${plans}.`);
  return path;
}

export const gemini: Agent = {
  defaultSeconds: 55,

  async readPlan(event) {
    if (!isPlanEvent(event, "BeforeTool")) return;
    const path = planPath(event);
    // The model picks the file's name, so the name must not be a way to a fresh run.
    const session = requiredText(event, "session_id");
    return {
      text: await readTextFile(path),
      path,
      session,
      author: { name: "Gemini CLI", family: "google" },
    };
  },

  reply(answer, { auto }) {
    const systemMessage = answer.headline;
    if (answer.kind === "not_reviewed" && !auto) return { decision: "ask", systemMessage };
    if (answer.kind !== "approved") return { decision: "deny", reason: answer.message, systemMessage };
    if (answer.by === "model" && !auto) return { decision: "ask", systemMessage };
    return { decision: "allow", systemMessage: answer.hasNotes ? answer.message : systemMessage };
  },

  followUp: {
    sessionOf: (event) => (isPlanEvent(event, "AfterTool") ? requiredText(event, "session_id") : undefined),
    reply: (notes) => ({ hookSpecificOutput: { hookEventName: "AfterTool", additionalContext: notes } }),
  },
};
