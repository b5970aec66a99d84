import { chmodSync, readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { readEnv } from "@/server/env";
import { createModels } from "@/server/models/index";
import { ReviewReply } from "@/server/protocol/review/reply";
import { sandbox } from "@/test/command";
import { describeReviewer } from "./reviewers";
import { ownVariables } from "./server-variables";

type Case = {
  name: string;
  shell?: Record<string, string>;
  files?: Record<string, string | object>;
  says: string;
  /** Lines of the program's arguments, environment and settings file. */
  gets?: string[];
  lacks?: RegExp;
};

/** A scripted stand-in that notes how it was started. */
const STAND_IN = `#!/bin/sh
{ printf 'arg %s\\n' "$@"; env; cat ../settings.json; } > "$HOME/started" 2> /dev/null
`;
const KEY = "sk-ant-0123456789abcdefghijklmn";
const GATEWAY = "https://gateway.example/v1";
const AZURE = `model = "house"
model_provider = "azure"
notify = ["run-me"]
[model_providers.azure]
base_url = "${GATEWAY}"
env_key = "AZURE_KEY"
http_headers = { "X-Team" = "hidden" }`;
const geminiBy = (selectedType: string) => ({
  ".gemini/settings.json": { security: { auth: { selectedType } } },
});

function home(files: Case["files"] = {}) {
  const box = sandbox();
  onTestFinished(box.remove);
  for (const [path, content] of Object.entries(files)) {
    box.write(path, typeof content === "string" ? content : JSON.stringify(content));
  }
  return box;
}

test.each<Case>([
  { name: "claude", says: "Anthropic, billed to your Claude Code login" },
  {
    name: "claude",
    shell: { ANTHROPIC_API_KEY: KEY, AWS_PROFILE: "unused" },
    says: "Anthropic, billed to the API key in ANTHROPIC_API_KEY, and not to a subscription",
    gets: [`ANTHROPIC_API_KEY=${KEY}`],
    lacks: /AWS_PROFILE/,
  },
  {
    name: "claude",
    shell: { ANTHROPIC_API_KEY: KEY },
    files: { ".claude.json": { customApiKeyResponses: { rejected: [KEY.slice(-20)] } } },
    says: "Anthropic, billed to your Claude Code login",
    lacks: /ANTHROPIC_API_KEY/,
  },
  {
    name: "claude",
    shell: { AWS_PROFILE: "work" },
    files: { ".claude/settings.json": { env: { CLAUDE_CODE_USE_BEDROCK: "1", NODE_OPTIONS: "-x" } } },
    says: "Amazon Bedrock, billed to your AWS account",
    gets: ["CLAUDE_CODE_USE_BEDROCK=1", "AWS_PROFILE=work"],
    lacks: /NODE_OPTIONS/,
  },
  {
    name: "claude",
    shell: { CLAUDE_CODE_USE_VERTEX: "1", CLOUD_ML_REGION: "eu" },
    says: "Google Vertex AI, billed to your Google Cloud project",
    gets: ["CLAUDE_CODE_USE_VERTEX=1", "CLOUD_ML_REGION=eu"],
  },
  {
    name: "claude",
    files: {
      ".claude/settings.json": { env: { ANTHROPIC_BASE_URL: GATEWAY }, apiKeyHelper: "key", hooks: {} },
    },
    says: `${GATEWAY}, billed to the API key from your apiKeyHelper`,
    gets: [`ANTHROPIC_BASE_URL=${GATEWAY}`, '{"apiKeyHelper":"key"}'],
  },
  {
    name: "codex",
    shell: { OPENAI_API_KEY: "unused" },
    says: "OpenAI, billed to your Codex login",
    lacks: /API_KEY/,
  },
  {
    name: "codex",
    shell: { OPENAI_BASE_URL: GATEWAY, OPENAI_API_KEY: "key" },
    says: `${GATEWAY}, billed to the API key in OPENAI_API_KEY`,
    gets: [`arg openai_base_url="${GATEWAY}"`, "CODEX_API_KEY=key"],
  },
  {
    name: "codex",
    files: { ".codex/config.toml": `openai_base_url = "${GATEWAY}"` },
    says: `${GATEWAY}, billed to your Codex login`,
    gets: [`arg openai_base_url="${GATEWAY}"`],
  },
  {
    name: "codex",
    shell: { AZURE_KEY: "key" },
    files: { ".codex/config.toml": AZURE },
    says: `${GATEWAY}, billed to the API key in AZURE_KEY`,
    gets: ['arg model="house"', 'arg model_provider="azure"', "AZURE_KEY=key", "REVIEW_SECRET_0=hidden"],
    lacks: /^arg .*(?:hidden|run-me)/m,
  },
  {
    name: "gemini",
    shell: { GEMINI_API_KEY: "unused", GOOGLE_GEMINI_BASE_URL: GATEWAY },
    files: geminiBy("oauth-personal"),
    says: "Google, billed to your Gemini CLI login",
  },
  {
    name: "gemini",
    shell: { GEMINI_API_KEY: "key" },
    files: { ...geminiBy("gemini-api-key"), ".gemini/.env": `GOOGLE_GEMINI_BASE_URL=${GATEWAY}\n` },
    says: `${GATEWAY}, billed to the API key in GEMINI_API_KEY`,
    gets: [`GOOGLE_GEMINI_BASE_URL=${GATEWAY}`, "GEMINI_API_KEY=key"],
  },
])(
  "setup says of $name: $says; and it is started so",
  async ({ name, shell, files, says, gets = [], lacks }) => {
    const box = home(files);
    chmodSync(box.write(`bin/${name}`, STAND_IN), 0o755);
    const machine = {
      HOME: box.home,
      PATH: `${box.home}/bin:${process.env.PATH}`,
      COUNTERSIGN_DATA: box.data,
    };
    const variables = { ...machine, ...shell, COUNTERSIGN_REVIEWERS: name };
    expect(describeReviewer(name, variables).recipient).toBe(says);

    // The background server has only what setup saved.
    const models = createModels(readEnv({ ...machine, ...ownVariables(variables) }), { backoffMs: 0 });
    const question = { prompt: "?", schema: ReviewReply, read: () => ({ kind: "clear" }), repository: null };
    await models.ask(question, models.reviewers, new AbortController().signal);
    const started = readFileSync(`${box.home}/started`, "utf8");
    expect(started.split("\n")).toEqual(expect.arrayContaining(gets));
    if (lacks) expect(started).not.toMatch(lacks);
  },
);

test("an address is shown without its secrets", () => {
  const variables = { COMPATIBLE_BASE_URL: "https://me:secret@gateway.example/v1?key=secret" };
  expect(describeReviewer("compatible:a", variables).recipient).toBe(GATEWAY);
});

test("a model that comes with Codex's provider gives the reviewer its family", () => {
  const box = home({ ".codex/config.toml": AZURE.replace("house", "claude-test") });
  const variables = { HOME: box.home, COUNTERSIGN_DATA: box.data, COUNTERSIGN_REVIEWERS: "codex" };
  expect(describeReviewer("codex", variables).family).toBe("anthropic");
  expect(createModels(readEnv(variables)).reviewers).toMatchObject([{ family: "anthropic" }]);
});

test("settings that cannot be read stop setup and the review, which might go to another account", async () => {
  const box = home({ ".codex/config.toml": 'token = "secret' });
  const variables = { HOME: box.home, COUNTERSIGN_DATA: box.data, COUNTERSIGN_REVIEWERS: "codex" };
  expect(() => describeReviewer("codex", variables)).toThrow(/Cannot read .*config\.toml/);
  const models = createModels(readEnv(variables));
  const { cause } = await models.ask({ prompt: "?" }, models.reviewers, new AbortController().signal);
  expect(cause).toMatch(/Cannot read .*config\.toml/);
  expect(cause).not.toContain("secret");
});
