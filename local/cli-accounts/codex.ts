import { join } from "node:path";
import { parse } from "smol-toml";
import type { Variables } from "@/local/data-folder";
import { type Account, homeOf, only, readConfig, shownAddress } from "./account";

type Provider = {
  base_url?: string;
  env_key?: string;
  requires_openai_auth?: boolean;
  experimental_bearer_token?: string;
  http_headers?: Record<string, string>;
  env_http_headers?: Record<string, string>;
};
type Config = {
  model: string;
  model_provider: string;
  model_providers: Record<string, Provider>;
  openai_base_url: string;
  profile: string;
  profiles: Record<string, Partial<Config>>;
};

const OF_THE_LOGIN =
  /^(?:cli_auth_credentials_store|chatgpt_base_url|forced_login_method|forced_chatgpt_workspace_id)$/;

/** Settings go on a command line, which other users can read, so a provider's secrets move into variables. */
function withoutSecrets({ experimental_bearer_token: token, http_headers = {}, ...provider }: Provider) {
  const variables: Variables = {};
  function hide(secret: string): string {
    const name = `REVIEW_SECRET_${Object.keys(variables).length}`;
    variables[name] = secret;
    return name;
  }
  const headers = Object.entries(http_headers).map(([header, value]) => [header, hide(value)]);
  const env_http_headers = { ...Object.fromEntries(headers), ...provider.env_http_headers };
  const key = token && !provider.env_key && { env_key: hide(token) };
  return { table: { ...provider, ...key, env_http_headers }, variables };
}

function throughProvider(id: string, config: Partial<Config>, given: Variables, login: Account): Account {
  const provider = config.model_providers?.[id];
  const { base_url = "", env_key, env_http_headers = {}, requires_openai_auth } = provider ?? {};
  const { table, variables } = withoutSecrets(provider ?? {});
  const ownAccount = env_key ? `the API key in ${env_key}` : `your account with ${id}`;
  return {
    recipient: shownAddress(base_url) || `Codex's provider ${id}`,
    billed: requires_openai_auth && !env_key ? login.billed : ownAccount,
    gateway: base_url,
    needs: [
      ...login.needs,
      ...(env_key ? [env_key] : []),
      ...Object.values(env_http_headers),
      ...(id.startsWith("amazon-bedrock") ? Object.keys(only(given, /^AWS_/)) : []),
    ],
    variables,
    // The provider may not have Codex's default model.
    settings: {
      ...login.settings,
      model: config.model,
      model_provider: id,
      model_providers: provider && { [id]: table },
    },
  };
}

/** The reviewer ignores config.toml, so what chooses the account there is handed to it. */
export function codexAccount(given: Variables): Account {
  const folder = given.CODEX_HOME ?? join(homeOf(given), ".codex");
  const file = readConfig<Config>(join(folder, "config.toml"), parse);
  const config = { ...file, ...file.profiles?.[file.profile ?? ""] };
  const login: Account = {
    recipient: "OpenAI",
    billed: given.CODEX_API_KEY
      ? "the API key in CODEX_API_KEY, and not to a subscription"
      : "your Codex login",
    gateway: undefined,
    needs: ["CODEX_HOME", "CODEX_API_KEY"],
    variables: {},
    settings: only(config, OF_THE_LOGIN),
  };
  const at = (gateway: string): Account => ({
    ...login,
    recipient: shownAddress(gateway),
    gateway,
    settings: { ...login.settings, openai_base_url: gateway },
  });

  // Codex itself reads neither OPENAI_BASE_URL nor OPENAI_API_KEY.
  const { OPENAI_BASE_URL: address, OPENAI_API_KEY: key } = given;
  if (address) {
    const account = { ...at(address), needs: [...login.needs, "OPENAI_BASE_URL"] };
    if (given.CODEX_API_KEY || !key) return account;
    const needs = [...account.needs, "OPENAI_API_KEY"];
    return { ...account, billed: "the API key in OPENAI_API_KEY", needs, variables: { CODEX_API_KEY: key } };
  }
  const { model_provider: id = "openai", openai_base_url } = config;
  if (id !== "openai") return throughProvider(id, config, given, login);
  return openai_base_url ? at(openai_base_url) : login;
}
