import { type Agent, questionOf } from "./agent";

const KEY = "sk-ant-scripted-00000000000000000000";

export const claude: Agent = {
  command: "claude --permission-mode default",
  resume: "claude --continue --permission-mode default",
  compacted: /Compacted/,
  settings: (modelUrl, repository) => ({
    files: {
      ".claude.json": {
        hasCompletedOnboarding: true,
        theme: "dark",
        customApiKeyResponses: { approved: [KEY.slice(-20)] },
        projects: { [repository]: { hasTrustDialogAccepted: true } },
      },
      ".claude/settings.json": {
        showClearContextOnPlanAccept: true,
        // Auto mode would ask a model whether each action is safe.
        permissions: { allow: ["Bash", "Write", "mcp__countersign_work"], disableAutoMode: "disable" },
      },
    },
    env: {
      ANTHROPIC_BASE_URL: modelUrl,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    },
  }),
  ready: (terminal) => terminal.until(/for shortcuts/),
  async enterPlanMode(terminal) {
    await terminal.type("/plan");
    await terminal.until(/plan mode on/);
  },
  busy: /esc to interrupt/,
  dialog: {
    question: /Would you like to proceed\?/,
    yes: "Yes, auto-accept edits",
    clearContext: "Yes, clear context",
    no: "Tell Claude what to change",
    feedback: true,
  },
  isSideCall: ({ body }) => !body.tools?.some(({ name }) => name === "Write"),

  present: (content) => [
    (sent) => ({
      tool: "Write",
      input: { file_path: sent.match(/\/\S+\/plans\/[\w-]+\.md/g).at(-1), content },
    }),
    { tool: "ExitPlanMode", input: {} },
  ],
  write: (file_path, content) => [
    // It writes over no file that it has not read.
    { tool: "Read", input: { file_path } },
    { tool: "Write", input: { file_path, content } },
  ],
  shell: (command) => ({ tool: "Bash", input: { command } }),
  ask: (...question) => ({
    tool: "AskUserQuestion",
    input: { questions: [{ ...questionOf(...question), multiSelect: false }] },
  }),
  callTool: (name, input) => ({ tool: `mcp__countersign_work__${name}`, input }),
  background: "woken",
  delegate: (prompt) => ({
    tool: "Agent",
    input: { description: prompt.split(" ").slice(0, 4).join(" "), prompt, subagent_type: "general-purpose" },
  }),
};
