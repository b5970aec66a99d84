import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import type { Variables } from "@/local/data-folder";
import { type Account, homeOf, only, readConfig, shownAddress } from "./account";

type Settings = { security: { auth?: { selectedType?: string } } };

const OF_THE_ACCOUNT =
  /^(?:GEMINI_(?:MODEL|API_KEY\w*|CLI_HOME|CLI_CUSTOM_HEADERS|CLI_USE_COMPUTE_ADC)|GOOGLE_(?:API_KEY|APPLICATION_CREDENTIALS|CLOUD_\w+|GENAI_\w+|\w+_BASE_URL)|CODE_ASSIST_ENDPOINT)$/;

const LOGIN = { address: "CODE_ASSIST_ENDPOINT", title: "Google", billed: "your Gemini CLI login" };
const KEY = { address: "GOOGLE_GEMINI_BASE_URL", title: "Google", billed: "your Gemini API key" };
const VERTEX = {
  address: "GOOGLE_VERTEX_BASE_URL",
  title: "Google Vertex AI",
  billed: "your Google Cloud project",
};

/** The choice in its settings holds over any variable. Each way to sign in heeds only its own address. */
function signIn(selected: string | undefined, variables: Variables) {
  if (selected) return { "gemini-api-key": KEY, gateway: KEY, "vertex-ai": VERTEX }[selected] ?? LOGIN;
  if (variables.GOOGLE_GENAI_USE_GCA === "true") return LOGIN;
  if (variables.GOOGLE_GENAI_USE_VERTEXAI === "true") return VERTEX;
  return variables.GEMINI_API_KEY || variables.GOOGLE_GEMINI_BASE_URL ? KEY : LOGIN;
}

/** Gemini CLI loads the user's settings itself. What it would take from the user's .env file is handed to it. */
export function geminiAccount(given: Variables): Account {
  const home = given.GEMINI_CLI_HOME ?? homeOf(given);
  const envFile = [join(home, ".gemini", ".env"), join(home, ".env")].find(existsSync);
  const all = { ...(envFile && readConfig<Variables>(envFile, parseEnv)), ...given };
  const { security } = readConfig<Settings>(join(home, ".gemini", "settings.json"));
  const way = signIn(security?.auth?.selectedType, all);
  const gateway = all[way.address] || undefined;
  return {
    recipient: gateway ? shownAddress(gateway) : way.title,
    billed: way === KEY && all.GEMINI_API_KEY ? "the API key in GEMINI_API_KEY" : way.billed,
    gateway,
    needs: Object.keys(only(given, OF_THE_ACCOUNT)),
    variables: { ...only(all, OF_THE_ACCOUNT), ...only(all, /^HTTPS?_PROXY$/i) },
    settings: {},
  };
}
