import { parseJson } from "@/server/protocol/review/json-answer";
import type { Reply } from "./backend";

export type Cli = {
  program: string;
  family: string;
  arguments(call: {
    workspace: string | null;
    schema: string;
    /** Writes a file for this call, and gives its path. */
    save(name: string, content: string): Promise<string>;
  }): Promise<string[]>;
  escape?(prompt: string): string;
  read(stdout: string): Partial<Reply> & { failure?: string };
};

type CodexEvent = {
  type?: string;
  item?: { type?: string; text?: string };
  usage?: { input_tokens?: number; output_tokens?: number };
  error?: { message?: string };
};

const codex: Cli = {
  program: "codex",
  family: "openai",
  async arguments({ workspace, schema, save }) {
    const off = ["hooks", "apps", "plugins", "multi_agent", ...(workspace ? [] : ["shell_tool"])];
    return [
      ...["exec", "--json", "--ephemeral", "--skip-git-repo-check", "--ignore-user-config", "--ignore-rules"],
      ...["--sandbox", "read-only", "-c", 'web_search="disabled"'],
      ...off.flatMap((feature) => ["-c", `features.${feature}=false`]),
      ...["--output-schema", await save("schema.json", schema), "-"],
    ];
  },
  read(stdout) {
    const events = stdout.split("\n").map((line) => (parseJson(line) ?? {}) as CodexEvent);
    const end = events.findLast(({ type }) => type === "turn.completed" || type === "turn.failed");
    if (end?.type !== "turn.completed") return { failure: end?.error?.message };
    const text = events.findLast(({ item }) => item?.type === "agent_message")?.item?.text;
    return { text, usage: { input: end.usage?.input_tokens, output: end.usage?.output_tokens } };
  },
};

type ClaudeResult = {
  is_error?: boolean;
  subtype?: string;
  stop_reason?: string;
  result?: string;
  structured_output?: unknown;
  usage?: Record<string, number | undefined>;
  modelUsage?: Record<string, { outputTokens?: number }>;
};

/** These programs use a small model on the side. The one that wrote most gave the review. */
function busiest<T>(models: Record<string, T> = {}, output: (use: T) => number | undefined) {
  return Object.entries(models).sort(
    ([, left], [, right]) => (output(right) ?? 0) - (output(left) ?? 0),
  )[0]?.[0];
}

const claude: Cli = {
  program: "claude",
  family: "anthropic",
  arguments: async ({ workspace, schema }) => [
    ...["--print", "--safe-mode", "--restricted", "--strict-mcp-config", "--no-session-persistence"],
    ...(workspace ? ["--tools", "Read,Grep,Glob", "--add-dir", workspace] : ["--tools", ""]),
    ...["--permission-mode", "dontAsk", "--output-format", "json", "--json-schema", schema],
  ],
  read(stdout) {
    const { usage = {}, ...run } = (parseJson(stdout) ?? {}) as ClaudeResult;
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

type GeminiResult = {
  response?: string;
  error?: { message?: string };
  stats?: { models?: Record<string, { tokens?: { prompt?: number; candidates?: number } }> };
};

const rule = (tools: string | string[], decision: string, priority: number) =>
  `[[rule]]\ntoolName = ${JSON.stringify(tools)}\ndecision = "${decision}"\npriority = ${priority}\n`;

const gemini: Cli = {
  program: "gemini",
  family: "google",
  async arguments({ workspace, save }) {
    const reading = rule(["read_file", "list_directory", "glob", "grep_search"], "allow", 999);
    const policy = await save("policy.toml", rule("*", "deny", 998) + (workspace ? reading : ""));
    return [
      ...["--prompt", "Answer as asked above.", "--output-format", "json", "--skip-trust"],
      ...["--approval-mode", "default", "--extensions", "none", "--policy", policy],
      ...(workspace ? ["--include-directories", workspace] : []),
    ];
  },
  read(stdout) {
    const { response, error, stats } = (parseJson(stdout) ?? {}) as GeminiResult;
    if (error) return { failure: error.message ?? "it reported an error" };
    const model = busiest(stats?.models, ({ tokens }) => tokens?.candidates);
    const tokens = stats?.models?.[model ?? ""]?.tokens;
    return { text: response, model, usage: { input: tokens?.prompt, output: tokens?.candidates } };
  },
};

export const CLIS = { codex, claude, gemini };
