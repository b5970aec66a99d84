import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { AgentName } from "@/cli/hook/agent";
import { temporaryFolder } from "./repository";

type Options = { by?: string; cwd?: string; paired?: boolean; folder?: string };

/** The events that each coding agent sends about one sub-agent. With `paired: false`, Claude Code has yet to write down whose it is. */
export function subAgentEvents(agent: AgentName, session: string, prompt: string, options: Options = {}) {
  const { by, cwd, paired = true, folder = temporaryFolder() } = options;
  const [id, call] = [randomUUID(), `call_${randomUUID()}`];
  const name = `part_${id.slice(0, 8)}`;
  const transcript = join(folder, "agent.jsonl");
  const origin = { parent_thread_id: by ?? session, agent_path: `/root/${name}` };
  writeFileSync(
    transcript,
    JSON.stringify({ type: "session_meta", payload: { source: { subagent: { thread_spawn: origin } } } }),
  );
  if (paired) writeFileSync(transcript.replace(".jsonl", ".meta.json"), JSON.stringify({ toolUseId: call }));

  const event = (hook_event_name: string, fields: object) => ({ hook_event_name, ...fields });
  const own = { agent_id: id, agent_type: "general-purpose", turn_id: `turn of ${id}`, ...(cwd && { cwd }) };
  const start = event("SubagentStart", { ...own, transcript_path: transcript });
  const stop = (last_assistant_message = "Done.") =>
    event("SubagentStop", { ...own, agent_transcript_path: transcript, last_assistant_message });
  const launching = { agent_id: by, tool_use_id: call };
  const gemini = {
    tool_name: "invoke_agent",
    tool_input: { agent_name: "generalist", prompt },
    timestamp: id,
  };
  // Its events carry its own id in place of the session's.
  const copilot = { ...own, session_id: id, parent_agent_id: by ?? session, transcript_path: undefined };
  const transcriptPath = `/session-state/${session}/events.jsonl`;
  const events = {
    copilot: {
      launch: { ...copilot, session_id: undefined, transcriptPath },
      start: event("UserPromptSubmit", { ...copilot, prompt }),
      stop: (message?: string) => ({ ...stop(message), ...copilot, transcript_path: transcriptPath }),
      comeBack: () => event("PostToolUse", { tool_name: "Agent" }),
      edit: (path?: string) => ({ ...toolEvent(agent, path, id), ...copilot }),
    },
    claude: {
      launch: event("PreToolUse", {
        ...launching,
        tool_name: "Agent",
        tool_input: { prompt, subagent_type: "general-purpose" },
      }),
      start,
      stop,
      comeBack: (status = "completed") =>
        event("PostToolUse", { ...launching, tool_name: "Agent", tool_response: { status, agentId: id } }),
    },
    codex: {
      launch: event("PreToolUse", {
        ...launching,
        tool_name: "collaborationspawn_agent",
        tool_input: { task_name: name, message: prompt },
      }),
      start,
      stop,
      comeBack: () => event("PostToolUse", { agent_id: by, tool_name: "collaborationwait_agent" }),
    },
    gemini: {
      launch: event("BeforeTool", gemini),
      start: undefined,
      stop: (response = "Done.") =>
        event("BeforeTool", { tool_name: "complete_task", tool_input: { result: { response } } }),
      comeBack: (terminateReason = "GOAL") =>
        event("AfterTool", {
          ...gemini,
          tool_response: { returnDisplay: { terminateReason, result: '{"response":"Done."}' } },
        }),
    },
  };
  return { id, edit: (path?: string) => toolEvent(agent, path, id), ...events[agent] };
}

/** An edit of `path`, or without one a command. Gemini CLI has no hook on these. */
export function toolEvent(agent: AgentName, path?: string, agent_id?: string) {
  const edit = {
    claude: { tool_name: "Edit", tool_input: { file_path: path } },
    copilot: { tool_name: "Edit", tool_input: { path } },
    codex: {
      tool_name: "apply_patch",
      tool_input: { command: `*** Begin Patch\n*** Update File: ${path}\n+x\n*** End Patch` },
    },
  }[agent];
  return (
    edit && {
      hook_event_name: "PreToolUse",
      agent_id,
      ...(path ? edit : { tool_name: "Bash", tool_input: { command: "make" } }),
    }
  );
}
