import type { ProjectSettings } from "@/server/protocol/settings";
import type { Reviewer } from "./reply";

const NAMES = {
  anthropic: "anthropic|claude|opus|sonnet|haiku|fable",
  openai: "open[ -]?ai|(?:chat)?gpt|codex|o[1-9](?!\\d)",
  google: "google|gemini|(?:code|med)?gemma",
  meta: "meta|(?:code)?llama",
  mistral: "mistral(?:ai)?|(?:mix|codes|devs|magis|minis|pix)tral",
  alibaba: "alibaba|qwen|qwq",
  deepseek: "deepseek",
  xai: "x[.-]?ai|grok",
  moonshot: "moonshot(?:ai)?|kimi",
  zhipu: "zhipu(?:ai)?|z[.-]?ai|(?:chat)?glm",
  minimax: "minimax(?:ai)?",
  cohere: "cohere|command-[ar]",
  amazon: "amazon|nova",
  microsoft: "microsoft|phi|mai-code",
  ibm: "ibm|granite",
};
const FAMILIES = Object.keys(NAMES);
const ANY_NAME = new RegExp(`(?<![a-z0-9])(?:(${Object.values(NAMES).join(")|(")}))(?![a-z])`);
/** Gateways put their own protocol or host first: "openai/llama-4" is Meta's, "openai/my-model" anyone's. */
const PREFIX = /^(?:openai|google|amazon|microsoft|azure)[/:]/;
const UNSTATED = /^(?:unknown|none|null|n\/a)?$/;

function recognise(name: string): string | null {
  for (const segment of name.replace(PREFIX, "").split("/").reverse()) {
    const match = ANY_NAME.exec(segment);
    if (match) return FAMILIES[match.slice(1).findIndex(Boolean)] ?? null;
  }
  return null;
}

/**
 * Null where nothing is known. Where the family and the model name two different makers, either may be the
 * true one, so the answer holds both ("anthropic+openai") and neither counts as independent.
 */
export function familyOf(source: { family?: string | null; model?: string | null }): string | null {
  const stated = source.family?.trim().toLowerCase() ?? "";
  const named = [...stated.split("+"), source.model?.toLowerCase() ?? ""];
  const known = new Set(named.flatMap((name) => recognise(name) ?? []));
  if (known.size > 0) return [...known].sort().join("+");
  return UNSTATED.test(stated) ? null : stated;
}

const INDEPENDENCE = ["verified", "not_verified", "same_family"] as const;

export function independenceOf(reviewerFamily: string | null, authorFamily: string | null) {
  if (reviewerFamily === null || authorFamily === null) return "not_verified";
  const authors = authorFamily.split("+");
  return reviewerFamily.split("+").some((family) => authors.includes(family)) ? "same_family" : "verified";
}

/** Who may review, in the order to ask: other families, then unknown ones, then the author's if allowed. */
export function eligibleReviewers(
  reviewers: Reviewer[],
  authorFamily: string | null,
  settings: ProjectSettings,
): Reviewer[] {
  const chosen =
    settings.reviewers === null
      ? reviewers
      : [...new Set(settings.reviewers)].flatMap((name) => reviewers.filter((one) => one.name === name));
  return INDEPENDENCE.filter((kind) => kind !== "same_family" || settings.allow_same_family).flatMap((kind) =>
    chosen.filter(({ family }) => independenceOf(family, authorFamily) === kind),
  );
}
