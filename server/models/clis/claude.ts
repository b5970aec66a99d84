import { claudeAccount } from "@/local/cli-accounts/claude";
import { tryParseJson } from "@/server/protocol/text";
import { busiest, type Cli } from "./program";

type ClaudeResult = {
  is_error?: boolean;
  subtype?: string;
  stop_reason?: string;
  result?: string;
  structured_output?: unknown;
  usage?: Record<string, number | undefined>;
  modelUsage?: Record<string, { outputTokens?: number }>;
};

export const claude: Cli = {
  program: "claude",
  family: "anthropic",
  account: claudeAccount,
  // Left to itself it retries even a bad key for minutes, and the cause would read as a time-out.
  variables: { CLAUDE_CODE_MAX_RETRIES: "1" },
  arguments: async ({ workspace, schema, settings, save }) => [
    ...["--print", "--safe-mode", "--restricted", "--strict-mcp-config", "--no-session-persistence"],
    ...(workspace ? ["--tools", "Read,Grep,Glob", "--add-dir", workspace] : ["--tools", ""]),
    ...["--settings", await save("settings.json", JSON.stringify(settings))],
    ...["--permission-mode", "dontAsk", "--output-format", "json", "--json-schema", schema],
  ],
  read(stdout) {
    const { usage = {}, ...run } = (tryParseJson(stdout) ?? {}) as ClaudeResult;
    if (run.is_error) return { failure: run.result || run.subtype };
    if (/max_tokens|refusal/.test(run.stop_reason ?? ""))
      return { failure: `it stopped early (${run.stop_reason})` };
    const cached = (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0);
    return {
      text: run.structured_output ? JSON.stringify(run.structured_output) : run.result,
      model: busiest(run.modelUsage, ({ outputTokens }) => outputTokens),
      usage: { input: (usage.input_tokens ?? 0) + cached, output: usage.output_tokens },
    };
  },
};
