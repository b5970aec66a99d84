import { join } from "node:path";
import type { Variables } from "@/local/data-folder";
import { type Account, homeOf, only, readConfig, shownAddress } from "./account";

type Settings = { env: Variables; apiKeyHelper: string };

export const MANAGED_FOLDER =
  process.platform === "darwin" ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code";

export const isOn = (value: unknown) => /^(?:1|true|yes|on)$/i.test(String(value));

const AWS = { credentials: /^AWS_/, billed: "your AWS account" };
const GOOGLE = {
  credentials:
    /^(?:CLOUD_ML_REGION|VERTEX_REGION_\w+|GOOGLE_APPLICATION_CREDENTIALS|G(?:OOGLE_)?CLOUD_PROJECT)$/,
  billed: "your Google Cloud project",
};
/** Each is switched on by CLAUDE_CODE_USE_ and its id, and moved by ANTHROPIC_, its `address` and _BASE_URL. */
const CLOUDS = [
  { id: "BEDROCK", address: "BEDROCK", title: "Amazon Bedrock", ...AWS },
  {
    id: "FOUNDRY",
    address: "FOUNDRY",
    title: "Microsoft Foundry",
    credentials: /^AZURE_/,
    billed: "your Azure account",
  },
  { id: "ANTHROPIC_AWS", address: "AWS", title: "Claude Platform on AWS", ...AWS },
  { id: "ANTHROPIC_GOOGLE_CLOUD", address: "GOOGLE_CLOUD", title: "Claude on Google Cloud", ...GOOGLE },
  { id: "MANTLE", address: "BEDROCK_MANTLE", title: "Amazon Bedrock", ...AWS },
  { id: "VERTEX", address: "VERTEX", title: "Google Vertex AI", ...GOOGLE },
];

const OF_THE_ACCOUNT = new RegExp(
  `^(?:ANTHROPIC_\\w+|CLAUDE_CONFIG_DIR|CLAUDE_CODE_(?:OAUTH_TOKEN|CLIENT_\\w+|SKIP_\\w+_AUTH|USE_(?:${CLOUDS.map(({ id }) => id).join("|")})))$`,
);
const OF_THE_NETWORK = /^(?:HTTPS?_PROXY|NO_PROXY|NODE_EXTRA_CA_CERTS)$/i;
const SETTINGS = /^(?:apiKeyHelper|awsAuthRefresh|awsCredentialExport|gcpAuthRefresh|modelOverrides)$/;

/** In a terminal Claude Code asks before it uses a key, and keeps the answer. With --print it never asks. */
function wasDeclined(key: string, variables: Variables): boolean {
  const file = join(variables.CLAUDE_CONFIG_DIR ?? homeOf(variables), ".claude.json");
  const state = readConfig<{ customApiKeyResponses: { rejected?: string[] } }>(file);
  return Boolean(state.customApiKeyResponses?.rejected?.includes(key.trim().slice(-20)));
}

/** In Claude Code's own order. */
function payer(variables: Variables, helper: string | undefined): string {
  const key = ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"].find((name) => variables[name]);
  if (key) return `the API key in ${key}, and not to a subscription`;
  if (helper) return "the API key from your apiKeyHelper";
  return variables.CLAUDE_CODE_OAUTH_TOKEN
    ? "the login in CLAUDE_CODE_OAUTH_TOKEN"
    : "your Claude Code login";
}

/** The reviewer loads none of the user's settings, so those that choose the account are handed to it. */
export function claudeAccount(given: Variables): Account {
  const folder = given.CLAUDE_CONFIG_DIR ?? join(homeOf(given), ".claude");
  const user = readConfig<Settings>(join(folder, "settings.json"));
  const managed = readConfig<Settings>(join(MANAGED_FOLDER, "managed-settings.json"));
  const declined = given.ANTHROPIC_API_KEY && wasDeclined(given.ANTHROPIC_API_KEY, given);
  const withoutKey = declined ? { ANTHROPIC_API_KEY: undefined } : {};
  const all: Variables = { ...given, ...withoutKey, ...user.env, ...managed.env };

  const cloud = CLOUDS.find(({ id }) => isOn(all[`CLAUDE_CODE_USE_${id}`]));
  const choosing = (variables?: Variables) => ({
    ...only(variables, OF_THE_ACCOUNT),
    ...(cloud && only(variables, cloud.credentials)),
  });
  const gateway = all[cloud ? `ANTHROPIC_${cloud.address}_BASE_URL` : "ANTHROPIC_BASE_URL"] || undefined;
  return {
    recipient: gateway ? shownAddress(gateway) : (cloud?.title ?? "Anthropic"),
    billed: cloud?.billed ?? payer(all, managed.apiKeyHelper ?? user.apiKeyHelper),
    gateway,
    needs: Object.keys(choosing(given)).filter((name) => !(name in withoutKey)),
    variables: { ...withoutKey, ...choosing(user.env), ...only(user.env, OF_THE_NETWORK) },
    settings: only(user, SETTINGS),
  };
}
