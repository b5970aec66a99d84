import type { Variables } from "@/local/data-folder";
import { familyOf } from "@/server/protocol/review/families";

type Kind = {
  /** Who gets the plan, unless the variable in `address` names another place. */
  recipient: string;
  /** What must follow the colon. A coding agent needs nothing there. */
  argument?: "MODEL" | "FAMILY";
  /** It needs one of these. */
  required?: string[];
  address?: string;
  optional?: string;
};

const KINDS: Record<string, Kind> = {
  claude: { recipient: "Anthropic, through your Claude Code login" },
  codex: { recipient: "OpenAI, through your Codex login" },
  gemini: { recipient: "Google, through your Gemini CLI login" },
  openai: {
    recipient: "OpenAI",
    argument: "MODEL",
    required: ["OPENAI_API_KEY"],
    address: "OPENAI_BASE_URL",
  },
  anthropic: {
    recipient: "Anthropic",
    argument: "MODEL",
    required: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
    address: "ANTHROPIC_BASE_URL",
  },
  google: {
    recipient: "Google",
    argument: "MODEL",
    required: ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_API_KEY"],
    address: "GOOGLE_GEMINI_BASE_URL",
  },
  compatible: {
    recipient: "",
    argument: "MODEL",
    required: ["COMPATIBLE_BASE_URL"],
    address: "COMPATIBLE_BASE_URL",
    optional: "COMPATIBLE_API_KEY",
  },
  command: {
    recipient: "the program in COUNTERSIGN_REVIEW_COMMAND",
    argument: "FAMILY",
    required: ["COUNTERSIGN_REVIEW_COMMAND"],
  },
};

export type ChosenReviewer = {
  name: string;
  recipient: string;
  family: string | null;
  readsCode: boolean;
  /** The variables, set now, that the server will need for it. */
  needs: string[];
};

/** What choosing this reviewer means. Throws where it could not work. */
export function describeReviewer(name: string, variables: Variables): ChosenReviewer {
  const [, prefix = "", argument] = /^([^:\s]*):?(\S*)$/.exec(name) ?? [];
  const kind = Object.hasOwn(KINDS, prefix) ? KINDS[prefix] : undefined;
  if (!kind || (kind.argument && !argument)) {
    const forms = Object.entries(KINDS).map(([known, { argument: part }]) =>
      part ? `${known}:${part}` : known,
    );
    throw new Error(`"${name}" is not a reviewer. Use ${forms.join(", ")}, or none.`);
  }
  const credential = kind.required?.find((variable) => variables[variable]);
  if (kind.required && !credential) {
    throw new Error(`The reviewer ${name} needs ${kind.required[0]}. Set it and run this again.`);
  }
  return {
    name,
    recipient: (kind.address && variables[kind.address]) ?? kind.recipient,
    family: familyOf({ model: argument }) ?? familyOf({ model: prefix }),
    readsCode: !kind.argument,
    needs: [credential, kind.address, kind.optional].flatMap((variable) =>
      variable && variables[variable] ? variable : [],
    ),
  };
}

/** The vendors whose keys are set. Using one takes a model id, and none is built in. */
export function vendorsWithKeys(variables: Variables): string[] {
  return ["openai", "anthropic", "google"].filter((vendor) =>
    KINDS[vendor]?.required?.some((key) => variables[key]),
  );
}
