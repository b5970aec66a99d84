import { statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { COMMAND_FILE } from "@/cli/background";
import { commaList } from "@/cli/flags";
import { AGENT_NAMES, type AgentName } from "@/cli/hook/agent";
import { paragraphs } from "@/cli/output/run-text";
import { dataFolder, readVariables } from "@/local/data-folder";
import { agentsOnPath, CODING_AGENTS, installedAgents } from "./coding-agents";
import { hookCommand } from "./hook-command";
import { type FileChange, withHook } from "./hook-settings";
import { type ChosenReviewer, describeReviewer, vendorsWithKeys } from "./reviewers";
import type { SettingChanges } from "./saved-settings";
import { firstAdminVariables, ownVariables } from "./server-variables";

export type SetupFlags = {
  yes?: boolean;
  agents?: string[];
  reviewers?: string[];
  workspace?: string[];
  auto?: boolean;
  attach?: boolean;
  timeout: number;
  open: boolean;
  start: boolean;
  remove?: boolean;
};

/** All that `setup` would do, worked out before anything is touched. */
export type Proposal = {
  agents: AgentName[];
  reviewers: ChosenReviewer[];
  /** Vendors whose key is set, and who could review an agent that has no reviewer. */
  spareVendors: string[];
  files: FileChange[];
  settings: SettingChanges;
  description: string;
};

/** The agent's own limit is longer than the hook's, so that the hook always gets to answer. */
const MARGIN_SECONDS = 30;

export function chosenAgents(names: string[]): AgentName[] {
  const unknown = names.find((name) => ![...AGENT_NAMES, "none"].includes(name));
  if (unknown) throw new Error(`"${unknown}" is not a coding agent. Use ${AGENT_NAMES.join(", ")}, or none.`);
  return AGENT_NAMES.filter((name) => names.includes(name));
}

function hookFile(agent: AgentName, flags: SetupFlags): FileChange {
  const switches = (["auto", "attach", "open"] as const)
    .filter((name) => flags[name])
    .map((name) => `--${name}`);
  const data = process.env.COUNTERSIGN_DATA?.trim() ? ["--data", dataFolder().root] : [];
  const command = hookCommand([agent, "--timeout", String(flags.timeout), ...switches, ...data]);
  return withHook(agent, command, Math.ceil(flags.timeout) + MARGIN_SECONDS);
}

function workspaces(folders: string[]): string {
  const missing = folders.find((folder) => !statSync(folder, { throwIfNoEntry: false })?.isDirectory());
  if (missing) throw new Error(`The workspace ${missing} is not a folder.`);
  return folders.map((folder) => resolve(folder)).join(delimiter);
}

function describeAuto(agents: AgentName[]): string {
  const effects = agents.map((agent) =>
    agent === "claude"
      ? "In Claude Code, a model's approval will skip your own prompt."
      : `${CODING_AGENTS[agent].title} will still ask you in a terminal: no hook can skip its prompt.`,
  );
  return ["A plan that is not reviewed will be denied.", ...effects].join(" ");
}

const list = (heading: string, lines: string[]) => lines.length > 0 && [heading, ...lines].join("\n  ");

export function propose(flags: SetupFlags, remoteUrl: string | undefined): Proposal {
  const variables = readVariables();
  if (remoteUrl && (flags.reviewers || flags.workspace)) {
    throw new Error(`Reviewers and workspaces are set where the server runs, at ${remoteUrl}.`);
  }
  const agents = flags.agents ? chosenAgents(flags.agents) : installedAgents();
  const configured = variables.COUNTERSIGN_REVIEWERS ? commaList(variables.COUNTERSIGN_REVIEWERS) : undefined;
  const names = remoteUrl
    ? []
    : (flags.reviewers ?? configured ?? agentsOnPath()).filter((name) => name !== "none");
  const reviewers = names.map((name) => describeReviewer(name, variables));
  const workspace = flags.workspace ? workspaces(flags.workspace) : variables.COUNTERSIGN_WORKSPACES;

  // The background server takes its settings from the file alone.
  const own = ownVariables({ ...variables, COUNTERSIGN_REVIEWERS: names.join() });
  const kept = remoteUrl
    ? ["COUNTERSIGN_URL", "COUNTERSIGN_KEY"]
    : Object.keys(own).filter((name) => !(name in firstAdminVariables(own)));
  const settings: SettingChanges = {
    ...Object.fromEntries(kept.flatMap((name) => (variables[name] ? [[name, variables[name]]] : []))),
    ...(!remoteUrl && { COUNTERSIGN_REVIEWERS: names.join(",") || null }),
    ...(!remoteUrl && workspace && { COUNTERSIGN_WORKSPACES: workspace }),
  };

  const reviewerOf = (agent: AgentName) =>
    reviewers.find(({ family }) => family !== CODING_AGENTS[agent].family);
  const unserved = remoteUrl ? [] : agents.filter((agent) => !reviewerOf(agent));
  const spareVendors = vendorsWithKeys(variables).filter(
    (vendor) =>
      unserved.some((agent) => CODING_AGENTS[agent].family !== vendor) ||
      (!remoteUrl && agents.length + names.length === 0),
  );
  const description = paragraphs(
    list(
      "Hooks:",
      agents.map((agent) => {
        const { title, settingsFile } = CODING_AGENTS[agent];
        const by =
          remoteUrl ?? reviewerOf(agent)?.name ?? "you, in the inbox (no reviewer is of another family)";
        return `${title}, in ${settingsFile}. Its plans go to ${by}.`;
      }),
    ) || "No coding agent gets a hook. Name one with --agents.",
    list(
      `What leaves this machine: each plan${flags.attach ? ", the tracked files that it cites, and AGENTS.md or CLAUDE.md" : ""}, to the first reviewer of another family.`,
      remoteUrl
        ? [`${remoteUrl}, and the reviewers set there.`]
        : reviewers.map(
            ({ name, recipient, readsCode }) =>
              `${name}: ${recipient}.${readsCode && workspace ? ` It may also read code under ${workspace}.` : ""}`,
          ),
    ) || "No reviewer: nothing leaves this machine, and every plan waits for a person.",
    flags.reviewers &&
      process.env.COUNTERSIGN_REVIEWERS &&
      "COUNTERSIGN_REVIEWERS is set in this shell. Unset it, or `countersign serve` will use it instead.",
    flags.auto && describeAuto(agents),
    spareVendors.length > 0 &&
      `There is a key for ${spareVendors.join(" and ")}. To use it: --reviewers ${spareVendors[0]}:MODEL`,
    list(
      `Saved in ${dataFolder().settings}, readable by you alone:`,
      Object.keys(settings).filter((name) => settings[name]),
    ),
    COMMAND_FILE.includes("_npx") &&
      "This copy is in npx's cache, which npm may clear. Install Countersign, and run setup from there.",
  );
  return {
    agents,
    reviewers,
    spareVendors,
    files: agents.map((agent) => hookFile(agent, flags)),
    settings,
    description,
  };
}
