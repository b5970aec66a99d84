import { stringify } from "smol-toml";
import { type Agent, questionOf } from "./agent";

export const gemini: Agent = {
  command: "gemini --model gemini-2.5-pro",
  resume: "gemini --model gemini-2.5-pro --resume latest",
  settings: (modelUrl, repository) => ({
    files: {
      ".gemini/settings.json": {
        security: { auth: { selectedType: "gemini-api-key" } },
        general: { enableAutoUpdate: false },
        privacy: { usageStatisticsEnabled: false },
      },
      ".gemini/policies/allow.toml": stringify({
        rule: [
          {
            toolName: ["run_shell_command", "write_file"],
            modes: ["default", "autoEdit"],
            decision: "allow",
            priority: 100,
          },
        ],
      }),
      ".gemini/trustedFolders.json": { [repository]: "TRUST_FOLDER" },
    },
    env: { GEMINI_API_KEY: "scripted", GOOGLE_GEMINI_BASE_URL: modelUrl },
  }),
  ready: (terminal) => terminal.until(/Type your message/),
  async enterPlanMode(terminal) {
    await terminal.type("/plan");
    await terminal.until(/Switched to Plan Mode/);
  },
  busy: /esc to cancel|Executing Hook/,
  dialog: {
    question: /Ready to start implementation\?/,
    yes: "Yes, automatically accept edits",
    no: "Type your feedback",
    feedback: true,
  },
  isSideCall: ({ path }) => !path.includes("stream"),

  present: (content) => [
    { tool: "write_file", input: { file_path: "plan.md", content } },
    { tool: "exit_plan_mode", input: { plan_filename: "plan.md" } },
  ],
  write: (file_path, content) => [{ tool: "write_file", input: { file_path, content } }],
  shell: (command) => ({ tool: "run_shell_command", input: { command } }),
  ask: (...question) => ({
    tool: "ask_user",
    input: { questions: [{ type: "choice", ...questionOf(...question) }] },
  }),
  handBack: (response) => ({ tool: "complete_task", input: { result: { response } } }),
  delegate: (prompt) => ({ tool: "invoke_agent", input: { agent_name: "generalist", prompt } }),
};
