import { stringify } from "smol-toml";
import { type Agent, questionOf } from "./agent";

/** Codex offers most of its tools as functions for a script. */
const script = (tool: string, input: unknown) => ({
  tool: "exec",
  input: `text(await tools.${tool}(${JSON.stringify(input)}));`,
});

export const codex: Agent = {
  command: "codex",
  resume: "codex resume --last",
  compacted: /Context compacted/,
  settings: (modelUrl, repository) => ({
    files: {
      ".codex/config.toml": stringify({
        model_provider: "scripted",
        check_for_update_on_startup: false,
        model_providers: {
          scripted: { name: "scripted", base_url: `${modelUrl}/v1`, wire_api: "responses" },
        },
        projects: { [repository]: { trust_level: "trusted" } },
      }),
    },
    env: {},
  }),
  async ready(terminal) {
    await terminal.until(/Hooks need review/);
    await terminal.save("trust-hooks");
    await terminal.choose("Trust all");
    await terminal.until(/for shortcuts|Ask Codex/);
  },
  async enterPlanMode(terminal) {
    await terminal.press("BTab");
    await terminal.until(/Plan mode/);
  },
  busy: /esc to interrupt/,
  dialog: {
    question: /Implement this plan\?/,
    yes: "Yes, implement",
    clearContext: "Yes, clear context",
    no: "No, stay",
    feedback: false,
  },
  isSideCall: ({ body }) => Boolean(body.text?.format),

  present: (plan) => [`<proposed_plan>\n${plan}</proposed_plan>`],
  write: (path, content) => [
    script(
      "apply_patch",
      `*** Begin Patch\n*** Add File: ${path}\n${content.trimEnd().replace(/^/gm, "+")}\n*** End Patch`,
    ),
  ],
  shell: (cmd) => script("exec_command", { cmd }),
  ask: (...question) => ({
    tool: "request_user_input",
    input: { questions: [{ id: "question", ...questionOf(...question) }] },
  }),
  callTool: (name, input) => script(`mcp__countersign_work__${name}`, input),
  background: "waited",
  delegate: (message) => ({
    namespace: "collaboration",
    tool: "spawn_agent",
    input: {
      task_name: message.toLowerCase().match(/\w+/g).slice(0, 2).join("_"),
      message,
      fork_turns: "none",
    },
  }),
};
