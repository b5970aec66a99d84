import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { dataFolder } from "@/local/data-folder";
import { readJsonFile, writeJsonFile } from "@/local/json-file";
import type { JsonObject } from "@/server/protocol/text";
import { optionalText, requiredText } from "./agent";

export const copilotHome = () => process.env.COPILOT_HOME || join(homedir(), ".copilot");

/** Copilot CLI's events about tools name neither the transcript nor the plan's file. */
export function sessionFile(event: JsonObject, name: "events.jsonl" | "plan.md"): string {
  return join(copilotHome(), "session-state", encodeURIComponent(requiredText(event, "session_id")), name);
}

/** Copilot CLI also runs the hooks in a project's `.claude` folder. Claude Code's own events have no time. */
export const isFromCopilot = (event: JsonObject) =>
  Boolean(process.env.COPILOT_PROJECT_DIR) && "timestamp" in event;

const linkFile = (agent: string) =>
  join(dataFolder().conversations, `copilot-${encodeURIComponent(agent)}.main.json`);

/**
 * Gives a sub-agent's event the main session's id in place of its own. Most such events name only the parent, so the
 * start of a nested one, which also names the transcript, leaves a link from that parent.
 */
export function inMainSession(event: JsonObject): JsonObject {
  const parent = optionalText(event.parent_agent_id);
  if (!parent) return event;
  const transcript = optionalText(event.transcript_path ?? event.transcriptPath);
  if (!transcript) return { ...event, session_id: readJsonFile<string>(linkFile(parent)) ?? parent };
  const session_id = basename(dirname(transcript));
  if (event.hook_event_name) return { ...event, session_id };
  if (parent !== session_id) writeJsonFile(linkFile(parent), session_id);
  // The start alone comes with no name.
  return { ...event, session_id, hook_event_name: "SubagentStart" };
}
