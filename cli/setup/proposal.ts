import { existsSync, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { COMMAND_FILE } from "@/cli/background";
import { commaList } from "@/cli/flags";
import { AGENT_NAMES, type AgentName } from "@/cli/hook/agent";
import { GATES, type GateMode } from "@/cli/hook/flags";
import { paragraphs } from "@/cli/output/run-text";
import { listed } from "@/cli/output/terminal";
import type { Checkout } from "@/client/evidence/checkout";
import { isTurnedOff } from "@/client/signing/allowances";
import type { Connection } from "@/local/connection";
import { dataFolder, readVariables } from "@/local/data-folder";
import { isLoopback } from "@/local/loopback";
import { WHAT_ALLOWING_MEANS } from "./allow-checks";
import { agentsOnPath, CODING_AGENTS, installedAgents } from "./coding-agents";
import { hookCommand } from "./hook-command";
import { type FileChange, installedGate, withHook } from "./hook-settings";
import { type ChosenReviewer, describeReviewer, vendorsWithKeys } from "./reviewers";
import type { SettingChanges } from "./saved-settings";
import { firstAdminVariables, ownVariables } from "./server-variables";

export type SetupFlags = {
  yes?: boolean;
  agents?: string[];
  reviewers?: string[];
  workspace?: string[];
  gate?: GateMode;
  check?: string[];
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
  signsWork: boolean;
  checks: string[];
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

/** An installed hook keeps its mode. A new one takes the narrowest that is installed, since that was agreed to. */
export function gateOf(agent: AgentName | undefined, flags: SetupFlags): GateMode {
  const chosen = flags.gate ?? (agent && installedGate(agent));
  const others = chosen ? [] : AGENT_NAMES.map(readableGate);
  return chosen ?? GATES.find((mode) => others.includes(mode)) ?? "work";
}

/** Another agent's damaged file must not keep this one from being set up. It may hold a hook for plans alone. */
function readableGate(agent: AgentName): GateMode | undefined {
  try {
    return installedGate(agent);
  } catch {
    return "plans";
  }
}

function hookFile(agent: AgentName, flags: SetupFlags): FileChange {
  const switches = (["auto", "attach", "open"] as const)
    .filter((name) => flags[name])
    .map((name) => `--${name}`);
  const data = process.env.COUNTERSIGN_DATA?.trim() ? ["--data", dataFolder().root] : [];
  const gate = gateOf(agent, flags);
  const mode = gate === "plans" ? [] : ["--gate", gate];
  const command = hookCommand([agent, "--timeout", String(flags.timeout), ...mode, ...switches, ...data]);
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

const GATED: Record<GateMode, string> = {
  plans: "Its plans go",
  work: "Its plans, and the work that follows them, go",
  all: "Its plans, and every turn that changes files, go",
};

const SENT_FOR_WORK =
  "what you type to the agent, the diff of its work, its closing message, its sub-agents' prompts and last messages, and the output of your checks. Ignored files are never sent, .env and key files only by name, and recognised secrets are masked.";

/** Both together, so that a key which was saved for one address never ends up beside another. */
function remoteSettings({ url, key, personal }: Connection): SettingChanges {
  return personal ? {} : { COUNTERSIGN_URL: url, COUNTERSIGN_KEY: key ?? null };
}

export function propose(flags: SetupFlags, server: Connection, checkout: Checkout | undefined): Proposal {
  const variables = readVariables();
  const remoteUrl = server.local ? undefined : server.url;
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
  const kept = Object.entries(own).filter(([name]) => !(name in firstAdminVariables(own)));
  const settings: SettingChanges = remoteUrl
    ? remoteSettings(server)
    : {
        ...Object.fromEntries(kept),
        COUNTERSIGN_REVIEWERS: names.join(",") || null,
        ...(workspace && { COUNTERSIGN_WORKSPACES: workspace }),
      };

  const reviewerOf = (agent: AgentName) =>
    reviewers.find(({ family }) => family !== CODING_AGENTS[agent].family);
  const unserved = remoteUrl ? [] : agents.filter((agent) => !reviewerOf(agent));
  const spareVendors = vendorsWithKeys(variables).filter(
    (vendor) =>
      unserved.some((agent) => CODING_AGENTS[agent].family !== vendor) ||
      (!remoteUrl && agents.length + names.length === 0),
  );
  const signsWork = agents.some((agent) => gateOf(agent, flags) !== "plans");
  const sendsCode = signsWork && Boolean(remoteUrl || reviewers.length > 0);
  const description = paragraphs(
    listed(
      "Hooks:",
      agents.map((agent) => {
        const { title, settingsFile, family } = CODING_AGENTS[agent];
        const first = reviewerOf(agent)?.name;
        const reviewer =
          first && !family ? "the first reviewer of another family than its model, or to you" : first;
        const by = remoteUrl ?? reviewer ?? "you, in the inbox (no reviewer is of another family)";
        return `${title}, in ${settingsFile}. ${GATED[gateOf(agent, flags)]} to ${by}.`;
      }),
    ) || "No coding agent gets a hook. Name one with --agents.",
    listed(
      `What leaves this machine: each plan${flags.attach ? ", the tracked files that it cites, and AGENTS.md or CLAUDE.md" : ""}, to the first reviewer of another family.`,
      remoteUrl
        ? [`${remoteUrl}, and the reviewers set there.`]
        : reviewers.map(
            ({ name, recipient, readsCode }) =>
              `${name}: ${recipient}.${readsCode && workspace ? ` It may also read code under ${workspace}.` : ""}`,
          ),
    ) || "No reviewer: nothing leaves this machine, and every plan waits for a person.",
    sendsCode && `To have the work signed, these go the same way: ${SENT_FOR_WORK}`,
    signsWork &&
      remoteUrl &&
      !isLoopback(remoteUrl) &&
      `${checkout && !isTurnedOff(checkout, remoteUrl) ? `Code is sent from ${checkout.root}. From another` : "From a"} repository, code and your words are sent only once you run \`countersign checks enable\` there.`,
    agents.length > 0 &&
      !signsWork &&
      "Only plans are gated. To have the finished work signed too: --gate work",
    checkout && listed(`${WHAT_ALLOWING_MEANS} Checks to allow in ${checkout.root}:`, flags.check ?? []),
    flags.reviewers &&
      process.env.COUNTERSIGN_REVIEWERS &&
      "COUNTERSIGN_REVIEWERS is set in this shell. Unset it, or `countersign serve` will use it instead.",
    !server.personal &&
      existsSync(dataFolder().login) &&
      "This shell's COUNTERSIGN_URL or COUNTERSIGN_KEY overrides your login. Where they are not set, the hooks use the login until you run `countersign logout`.",
    flags.auto && describeAuto(agents),
    spareVendors.length > 0 &&
      `There is a key for ${spareVendors.join(" and ")}. To use it: --reviewers ${spareVendors[0]}:MODEL`,
    listed(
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
    signsWork,
    checks: flags.check ?? [],
    files: agents.map((agent) => hookFile(agent, flags)),
    settings,
    description,
  };
}
