import type { AgentName } from "@/cli/hook/agent";
import type { Variables } from "@/local/data-folder";
import { familyOf } from "@/server/protocol/review/families";
import { CODING_AGENTS } from "./coding-agents";

type Kind = {
  /** Who gets the plan. */
  recipient(variables: Variables): string;
  /** What follows the colon, where something must. */
  argument?: "MODEL" | "FAMILY";
  /** The variable that it cannot do without, then any others that it reads. */
  variables?: string[];
};

function api(vendor: string, key: string, baseUrl: string): Kind {
  return {
    argument: "MODEL",
    variables: [key, baseUrl],
    recipient: (set) => `${set[baseUrl] ?? vendor}, with ${key}`,
  };
}

const KINDS: Record<string, Kind> = {
  claude: { recipient: () => "Anthropic, through your Claude Code login" },
  codex: { recipient: () => "OpenAI, through your Codex login" },
  gemini: { recipient: () => "Google, through your Gemini CLI login" },
  openai: api("OpenAI", "OPENAI_API_KEY", "OPENAI_BASE_URL"),
  anthropic: api("Anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"),
  google: api("Google", "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_GENERATIVE_AI_BASE_URL"),
  compatible: {
    argument: "MODEL",
    variables: ["COMPATIBLE_BASE_URL", "COMPATIBLE_API_KEY"],
    recipient: (set) => `${set.COMPATIBLE_BASE_URL}`,
  },
  command: {
    argument: "FAMILY",
    variables: ["COUNTERSIGN_REVIEW_COMMAND"],
    recipient: () => "the program in COUNTERSIGN_REVIEW_COMMAND",
  },
};

export type ChosenReviewer = {
  name: string;
  recipient: string;
  family: string | null;
  readsCode: boolean;
  needs: string[];
};

/** What choosing this reviewer means. Throws where it could not work. */
export function describeReviewer(name: string, variables: Variables): ChosenReviewer {
  const [, prefix = "", argument] = /^([^:]*):?(.*)$/.exec(name) ?? [];
  const kind = Object.hasOwn(KINDS, prefix) ? KINDS[prefix] : undefined;
  if (!kind || (kind.argument && !argument)) {
    const forms = Object.entries(KINDS).map(([known, { argument: part }]) =>
      part ? `${known}:${part}` : known,
    );
    throw new Error(`"${name}" is not a reviewer. Use ${forms.join(", ")}, or none.`);
  }
  const [required] = kind.variables ?? [];
  if (required && !variables[required])
    throw new Error(`The reviewer ${name} needs ${required}. Set it and run this again.`);
  return {
    name,
    recipient: kind.recipient(variables),
    family:
      familyOf({ model: argument }) ??
      CODING_AGENTS[prefix as AgentName]?.family ??
      familyOf({ family: prefix }),
    readsCode: !kind.argument,
    needs: (kind.variables ?? []).filter((variable) => variables[variable]),
  };
}

/** The vendors whose keys are set. Using one takes a model id, and none is built in. */
export function vendorsWithKeys(variables: Variables): string[] {
  return ["openai", "anthropic", "google"].filter((vendor) => variables[KINDS[vendor]?.variables?.[0] ?? ""]);
}
