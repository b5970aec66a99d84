import { existsSync, readFileSync } from "node:fs";
import type { Agent } from "./agent";

/** It creates no file that exists, and edits none that does not. */
const writing = (path: string, text: string) =>
  existsSync(path)
    ? { tool: "edit", input: { path, old_str: readFileSync(path, "utf8"), new_str: text } }
    : { tool: "create", input: { path, file_text: text } };

export const copilot: Agent = {
  command: "copilot --allow-all",
  resume: "copilot --allow-all --continue",
  compacted: /Compaction completed/,
  // With a model of one's own, it asks for no GitHub account.
  settings: (modelUrl, repository) => ({
    files: { ".copilot/config.json": { trustedFolders: [repository], appTipShown: true } },
    env: {
      COPILOT_OFFLINE: "true",
      COPILOT_PROVIDER_TYPE: "anthropic",
      COPILOT_PROVIDER_BASE_URL: modelUrl,
      COPILOT_PROVIDER_API_KEY: "scripted",
      COPILOT_MODEL: "claude-sonnet-4.6",
    },
  }),
  ready: (terminal) => terminal.until(/Allow All · \/ commands/),
  async enterPlanMode(terminal) {
    await terminal.press("BTab");
    await terminal.until(/Plan · Allow All/);
  },
  busy: /esc esc|Cancelling/,
  interruptKey: "C-c",
  dialog: {
    question: /Plan Ready for Review/,
    yes: "Accept plan and continue in Interactive",
    no: "Suggest changes",
    feedback: true,
  },
  isSideCall: ({ body }) => !body.tools?.length,

  present: (plan) => [
    (sent) => writing(sent.match(/\/\S+\/session-state\/[\w-]+\/plan\.md/g).at(-1), plan),
    { tool: "exit_plan_mode", input: { summary: "- A discount, in the agent's own words" } },
  ],
  write: (path, content) => [() => writing(path, content)],
  shell: (command) => ({ tool: "bash", input: { command, description: "Run a command" } }),
  ask: (message, options) => ({
    tool: "ask_user",
    input: { message, requestedSchema: { properties: { answer: { type: "string", enum: options } } } },
  }),
  async answerSecond(terminal) {
    await terminal.until(/Copilot needs information/);
    await terminal.press("Down");
    await terminal.press("Enter");
  },
  background: "woken",
  delegate: (prompt) => ({
    tool: "task",
    input: { name: "part", description: prompt, prompt, agent_type: "general-purpose", mode: "background" },
  }),
};
