import { expect, test } from "vitest";
import { ProjectSettings } from "@/server/protocol/settings";
import { eligibleReviewers, familyOf, independenceOf } from "./families";

test.each([
  ["anthropic", ["claude-opus-5-5", "openrouter/anthropic/claude-x", "us.anthropic.claude-x-v1:0", "sonnet"]],
  [
    "openai",
    ["gpt-6-luna", "o3-mini", "azure/GPT-4o", "codex-mini", "ft:gpt-4o:acme::1", "openai/gpt-oss-20b"],
  ],
  ["google", ["gemini-4-neon", "models/gemma3:27b", "vertex_ai/gemini-pro"]],
  ["meta", ["llama3.1:70b", "meta-llama/Llama-4", "openai/llama-4"]],
  ["mistral", ["mistralai/Mixtral-8x7B", "devstral-small"]],
  ["alibaba", ["Qwen/Qwen3-Coder", "ollama/qwen2.5"]],
  ["deepseek", ["deepseek-r1-distill-llama-70b"]],
  ["xai", ["x-ai/grok-4"]],
  ["moonshot", ["moonshotai/kimi-k2"]],
  ["zhipu", ["z-ai/glm-4.6"]],
  [null, ["", "house-model", "dolphin", "octopus", "openai/house-model", "ollama/solo1"]],
])("models of the family %s", (family, models) => {
  expect(models.map((model) => familyOf({ model }))).toEqual(models.map(() => family));
});

test("a stated family is normalised, and kept where it is not a known one", () => {
  const stated = [" Anthropic ", "claude", "OpenAI", "Acme", "unknown", null];
  expect(stated.map((family) => familyOf({ family }))).toEqual([
    "anthropic",
    "anthropic",
    "openai",
    "acme",
    null,
    null,
  ]);
  expect(familyOf({ family: "bedrock", model: "claude-x" })).toBe("anthropic");
});

const [claude, local, gpt, gemini] = [
  { name: "claude", family: "anthropic" },
  { name: "compatible:house", family: null },
  { name: "openai:gpt", family: "openai" },
  { name: "gemini", family: "google" },
];
const all = [claude, local, gpt, gemini];
const eligible = (author: string | null, settings = {}) =>
  eligibleReviewers(all, author, ProjectSettings.parse(settings));

test("where family and model disagree, neither family reviews, and the answer can be inherited", () => {
  const family = familyOf({ family: "openai", model: "claude-x" });
  expect(eligible(family)).toEqual([gemini, local]);
  expect(independenceOf("openai", family)).toBe("same_family");
  expect(familyOf({ family })).toBe(family);
});

test("other families come first, then unknown ones, and the author's only where allowed", () => {
  expect(eligible("anthropic")).toEqual([gpt, gemini, local]);
  expect(eligible("anthropic", { allow_same_family: true })).toEqual([gpt, gemini, local, claude]);
  expect(eligible(null)).toEqual(all);
});

test("a project chooses and orders the configured reviewers", () => {
  expect(eligible("anthropic", { reviewers: ["gemini", "gone", "claude", "openai:gpt", "gemini"] })).toEqual([
    gemini,
    gpt,
  ]);
  expect(eligible(null, { reviewers: [] })).toEqual([]);
});
