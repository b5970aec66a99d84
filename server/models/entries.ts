import type { Variables } from "@/local/data-folder";
import type { Env } from "@/server/env";
import { familyOf } from "@/server/protocol/review/families";
import { apiBackend, apiMeasure, lazyModel } from "./api";
import type { Backend } from "./backend";
import { runChild } from "./child";
import { cliBackend } from "./cli";
import { claude } from "./clis/claude";
import { codex } from "./clis/codex";
import { gemini } from "./clis/gemini";
import type { Cli } from "./clis/program";
import { withoutNotices } from "./notices";
import { childEnvironment } from "./secrets";
import { type ToolBackend, toolBackend } from "./tools";
import { VENDORS, type Vendor } from "./vendors";
import { checkedByCount, checkedByRecall } from "./whole-prompt";

const vendors = new Map<string, Vendor>(Object.entries(VENDORS));
const clis = new Map<string, Cli>(Object.entries({ codex, claude, gemini }));
const FORMS =
  "openai:MODEL, anthropic:MODEL, google:MODEL, compatible:MODEL, codex, claude, gemini (each with an optional :MODEL) or command:FAMILY";

/** Model ids hold colons too, as in "llama3:70b". */
function split(entry: string): [kind: string, argument: string] {
  const [kind = "", ...rest] = entry.split(":");
  return [kind.trim().toLowerCase(), rest.join(":").trim()];
}

/** The keys of the vendors that the server calls itself. */
function keysInUse({ COUNTERSIGN_REVIEWERS, COUNTERSIGN_PLANNER = "" }: Env): string[] {
  const entries = [...COUNTERSIGN_REVIEWERS, COUNTERSIGN_PLANNER];
  return entries.flatMap((entry) => vendors.get(split(entry)[0])?.keys ?? []);
}

/** Codex is given the user's model along with their provider, and that model may be of any family. */
function usersModel(cli: Cli, variables: Variables): string {
  try {
    return String(cli.account(variables).settings.model ?? "");
  } catch {
    // Each review reports settings that cannot be read.
    return "";
  }
}

/** What an entry such as "openai:MODEL" stands for. `setting` names the variable that it came from. */
export function parseEntry(
  entry: string,
  env: Env,
  setting = "COUNTERSIGN_REVIEWERS",
): { family: string | null; model: string | null; backend: Backend; withTools?: ToolBackend } {
  const bad = (fault: string) => new Error(`Bad setting. ${setting}: "${entry}" ${fault}.`);
  const [kind, argument] = split(entry);
  if (/^-|\s/.test(argument)) throw bad("does not name one model; separate entries with commas");

  const vendor = vendors.get(kind);
  if (vendor) {
    if (!argument) throw bad(`needs a model, as in ${kind}:MODEL`);
    const family = familyOf({ model: argument }) ?? vendor.family;
    const load = lazyModel(vendor, argument, env.variables);
    const direct = withoutNotices(apiBackend(vendor, argument, load));
    // The vendors' own servers refuse a prompt that does not fit.
    const backend = env.variables[vendor.address] ? checkedByCount(direct, apiMeasure(vendor, load)) : direct;
    return { family, model: argument, backend, withTools: toolBackend(vendor, argument, load) };
  }

  const cli = clis.get(kind);
  if (cli) {
    const withheld = [...vendors.values()].flatMap(({ family, keys }) => (family === cli.family ? [] : keys));
    const variables = childEnvironment(env.variables, withheld);
    const direct = withoutNotices(cliBackend(cli, argument, variables, env.COUNTERSIGN_WORKSPACES));
    const checked = checkedByRecall(direct);
    const backend: Backend = async (question, signal) =>
      (cli.account(variables).gateway === undefined ? direct : checked)(question, signal);
    return {
      family: familyOf({ model: argument || usersModel(cli, variables) }) ?? cli.family,
      model: argument || null,
      backend,
    };
  }

  if (kind !== "command")
    throw bad(`is not a kind of ${setting === "COUNTERSIGN_REVIEWERS" ? "reviewer" : "model"}; use ${FORMS}`);
  if (!argument) throw bad("needs the family of the model behind it, as in command:openai");
  const file = env.COUNTERSIGN_REVIEW_COMMAND;
  if (!file) throw bad("needs COUNTERSIGN_REVIEW_COMMAND");
  const launch = { file, shell: true, env: childEnvironment(env.variables, keysInUse(env)) };
  const command: Backend = async ({ prompt }, signal) => ({
    text: await runChild({ ...launch, input: prompt }, signal),
    model: entry,
  });
  return {
    family: familyOf({ family: argument }),
    model: null,
    backend: checkedByRecall(withoutNotices(command)),
  };
}
