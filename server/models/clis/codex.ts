import { existsSync, realpathSync } from "node:fs";
import { delimiter, join } from "node:path";
import { codexAccount } from "@/local/cli-accounts/codex";
import type { Variables } from "@/local/data-folder";
import { isJsonObject, tryParseJson } from "@/server/protocol/text";
import type { Cli } from "./program";

type CodexEvent = {
  type?: string;
  item?: { type?: string; text?: string };
  usage?: { input_tokens?: number; output_tokens?: number };
  error?: { message?: string };
};

const CODEX_EXTRAS = [
  "hooks",
  "apps",
  "plugins",
  "multi_agent",
  "view_image",
  "image_generation",
  "browser_use",
  "computer_use",
  "shell_snapshot",
  "unbounded_connection_retries",
];

/** Codex starts itself inside its sandbox, so its own files must be readable there. */
function codexInstallation({ PATH = "" }: Variables): string[] {
  const program = PATH.split(delimiter)
    .map((folder) => join(folder, "codex"))
    .find(existsSync);
  // From npm, the binary is in another package beside the one that holds the command.
  return program ? [realpathSync(program).replace(/(\/node_modules)\/.*/, "$1")] : [];
}

/** TOML on one line, as `-c` takes it. */
function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline)}]`;
  return isJsonObject(value) ? `{${assignments(value, JSON.stringify)}}` : JSON.stringify(value);
}

function assignments(table: object, spell: (name: string) => string = String): string[] {
  return Object.entries(table).flatMap(([name, value]) =>
    value === undefined ? [] : `${spell(name)}=${inline(value)}`,
  );
}

export const codex: Cli = {
  program: "codex",
  family: "openai",
  account: codexAccount,
  async arguments({ workspace, schema, env, settings: ofAccount, save }) {
    const off = [...CODEX_EXTRAS, ...(workspace ? [] : ["shell_tool"])];
    // "--sandbox read-only" would let it read the whole disk, the server's data folder included.
    const readable = [":minimal", ...(workspace ? [workspace, ...codexInstallation(env)] : [])].map(
      (path) => `${JSON.stringify(path)}="read"`,
    );
    const settings = [
      ...assignments(ofAccount),
      'default_permissions="review"',
      `permissions.review.filesystem={${readable.join(",")}}`,
      'shell_environment_policy.inherit="core"',
      'web_search="disabled"',
      "agents.enabled=false",
      ...off.map((feature) => `features.${feature}=false`),
    ];
    return [
      ...["exec", "--json", "--ephemeral", "--skip-git-repo-check", "--ignore-user-config", "--ignore-rules"],
      ...settings.flatMap((setting) => ["-c", setting]),
      ...["--output-schema", await save("schema.json", schema), "-"],
    ];
  },
  read(stdout) {
    const events = stdout.split("\n").map((line) => (tryParseJson(line) ?? {}) as CodexEvent);
    const end = events.findLast(({ type }) => type === "turn.completed" || type === "turn.failed");
    if (end?.type !== "turn.completed") return { failure: end?.error?.message };
    const text = events.findLast(({ item }) => item?.type === "agent_message")?.item?.text;
    return { text, usage: { input: end.usage?.input_tokens, output: end.usage?.output_tokens } };
  },
};
