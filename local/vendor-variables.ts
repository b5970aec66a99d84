/** The variables that may hold each vendor's key, in order, and the one that holds its address. */
export const VENDOR_VARIABLES = {
  openai: { keys: ["OPENAI_API_KEY"], address: "OPENAI_BASE_URL" },
  anthropic: { keys: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"], address: "ANTHROPIC_BASE_URL" },
  google: {
    keys: ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_API_KEY"],
    address: "GOOGLE_GEMINI_BASE_URL",
  },
  compatible: { keys: ["COMPATIBLE_API_KEY"], address: "COMPATIBLE_BASE_URL" },
};
