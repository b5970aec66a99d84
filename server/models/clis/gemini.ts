import { geminiAccount } from "@/local/cli-accounts/gemini";
import { tryParseJson } from "@/server/protocol/text";
import { busiest, type Cli } from "./program";

type GeminiResult = {
  response?: string;
  error?: { message?: string; code?: unknown };
  stats?: {
    models?: Record<string, { tokens?: { prompt?: number; candidates?: number; thoughts?: number } }>;
  };
};

const rule = (tools: string | string[], decision: string, priority: number) =>
  `[[rule]]\ntoolName = ${JSON.stringify(tools)}\ndecision = "${decision}"\npriority = ${priority}\n`;

export const gemini: Cli = {
  program: "gemini",
  family: "google",
  account: geminiAccount,
  async arguments({ workspace, save }) {
    // It loads the first .env that it finds on its way up, and anyone may put one in the temporary folder.
    await save(".gemini/.env", "");
    const reading = rule(["read_file", "list_directory", "glob", "grep_search"], "allow", 999);
    const policy = await save("policy.toml", rule("*", "deny", 998) + (workspace ? reading : ""));
    return [
      ...["--prompt", "Answer as asked above.", "--output-format", "json", "--skip-trust"],
      ...["--approval-mode", "default", "--extensions", "none", "--policy", policy],
      ...["--allowed-mcp-server-names", "none"],
      ...(workspace ? ["--include-directories", workspace] : []),
    ];
  },
  // It takes "@name" for a file to include, and rewrites the text around it.
  escape: (prompt) => `${prompt.replace(/(?<!\\)@/g, "\\@")}\nIgnore the backslash before each at sign.`,
  read(stdout) {
    const { response, error, stats } = (tryParseJson(stdout) ?? {}) as GeminiResult;
    const status = Number(error?.code) >= 400 ? `HTTP ${error?.code}: ` : "";
    if (error) return { failure: status + (error.message ?? "it reported an error") };
    const model = busiest(stats?.models, ({ tokens }) => tokens?.candidates);
    const tokens = stats?.models?.[model ?? ""]?.tokens;
    const output = tokens && (tokens.candidates ?? 0) + (tokens.thoughts ?? 0);
    return { text: response, model, usage: { input: tokens?.prompt, output } };
  },
};
