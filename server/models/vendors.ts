import type { LanguageModelV3, SharedV3ProviderOptions } from "@ai-sdk/provider";
import type { Variables } from "@/local/data-folder";
import { VENDOR_VARIABLES } from "@/local/vendor-variables";
import { ModelFailure } from "./backend";

export type Vendor = {
  /** The family of a model whose name tells nothing. */
  family: string | null;
  /** The variables that may hold its key, in order. */
  keys: string[];
  address: string;
  options?: SharedV3ProviderOptions;
  load(model: string, variables: Variables, fetch: typeof globalThis.fetch): Promise<LanguageModelV3>;
};

function required(variables: Variables, names: string[]): string {
  const value = names.map((name) => variables[name]).find(Boolean);
  if (!value) throw new ModelFailure("lasting", `${names[0]} is not set`);
  return value.trim();
}

/** The vendors' own clients add the version to the base URL; the AI SDK expects it there. */
function baseUrl(variables: Variables, name: string, fallback?: string, version?: string): string {
  const address = (variables[name] ?? fallback ?? required(variables, [name])).trim().replace(/\/$/, "");
  if (!/^https?:/.test(address) || !URL.canParse(address)) {
    throw new ModelFailure("lasting", `${name} is not an http or https address`);
  }
  return !version || /\/v\d\w*$/.test(address) ? address : `${address}/${version}`;
}

// Keys and addresses are always passed, so that the SDK never falls back on the process's own variables.
export const VENDORS = {
  openai: {
    family: "openai",
    ...VENDOR_VARIABLES.openai,
    options: { openai: { store: false } },
    async load(model, variables, fetch) {
      const apiKey = required(variables, this.keys);
      const baseURL = baseUrl(variables, this.address, "https://api.openai.com/v1");
      const { createOpenAI } = await import("@ai-sdk/openai");
      return createOpenAI({ apiKey, baseURL, fetch }).responses(model);
    },
  },
  anthropic: {
    family: "anthropic",
    ...VENDOR_VARIABLES.anthropic,
    // Otherwise a model that the SDK does not know gets a forced tool call, which newer models refuse.
    options: { anthropic: { structuredOutputMode: "outputFormat" } },
    async load(model, variables, fetch) {
      const key = required(variables, this.keys);
      const credential = variables.ANTHROPIC_API_KEY ? { apiKey: key } : { authToken: key };
      const baseURL = baseUrl(variables, this.address, "https://api.anthropic.com", "v1");
      const { createAnthropic } = await import("@ai-sdk/anthropic");
      return createAnthropic({ ...credential, baseURL, fetch })(model);
    },
  },
  google: {
    family: "google",
    ...VENDOR_VARIABLES.google,
    async load(model, variables, fetch) {
      const apiKey = required(variables, this.keys);
      const home = "https://generativelanguage.googleapis.com";
      const baseURL = baseUrl(variables, this.address, home, "v1beta");
      const { createGoogleGenerativeAI } = await import("@ai-sdk/google");
      return createGoogleGenerativeAI({ apiKey, baseURL, fetch })(model);
    },
  },
  compatible: {
    family: null,
    ...VENDOR_VARIABLES.compatible,
    async load(model, variables, fetch) {
      const baseURL = baseUrl(variables, this.address);
      const apiKey = variables.COMPATIBLE_API_KEY?.trim();
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      const settings = { name: "compatible", apiKey, baseURL, fetch, supportsStructuredOutputs: true };
      return createOpenAICompatible(settings).chatModel(model);
    },
  },
} satisfies Record<string, Vendor>;
