import { type Account, shownAddress } from "@/local/cli-accounts/account";
import { claudeAccount } from "@/local/cli-accounts/claude";
import { codexAccount } from "@/local/cli-accounts/codex";
import { geminiAccount } from "@/local/cli-accounts/gemini";
import type { Variables } from "@/local/data-folder";
import { VENDOR_VARIABLES } from "@/local/vendor-variables";
import { familyOf } from "@/server/protocol/review/families";

type Kind = {
  /** Who gets the plan, unless the variable in `address` names another place. */
  recipient?: string;
  /** A coding agent's own settings have a say in both. */
  account?(variables: Variables): Account;
  /** What must follow the colon. A coding agent needs nothing there. */
  argument?: "MODEL" | "FAMILY";
  /** It needs one of these. */
  required?: string[];
  address?: string;
  keys?: string[];
};

const { openai, anthropic, google, compatible } = VENDOR_VARIABLES;

const KINDS: Record<string, Kind> = {
  claude: { account: claudeAccount },
  codex: { account: codexAccount },
  gemini: { account: geminiAccount },
  openai: { recipient: "OpenAI", argument: "MODEL", required: openai.keys, ...openai },
  anthropic: { recipient: "Anthropic", argument: "MODEL", required: anthropic.keys, ...anthropic },
  google: { recipient: "Google", argument: "MODEL", required: google.keys, ...google },
  compatible: { argument: "MODEL", required: [compatible.address], ...compatible },
  command: {
    recipient: "the program in COUNTERSIGN_REVIEW_COMMAND",
    argument: "FAMILY",
    required: ["COUNTERSIGN_REVIEW_COMMAND"],
  },
};

/** The variables, set now, that hold the key and the address of a model named as in COUNTERSIGN_REVIEWERS. */
export function variablesOfModel(name: string, variables: Variables): string[] {
  const { keys = [], address, account } = KINDS[name.split(":")[0] ?? ""] ?? {};
  const names = account?.(variables).needs ?? [keys.find((key) => variables[key]), address];
  return names.flatMap((one) => (one && variables[one] ? one : []));
}

function accountOf({ account, recipient = "", address = "", keys = [] }: Kind, variables: Variables) {
  const key = keys.find((name) => variables[name]);
  return (
    account?.(variables) ?? {
      recipient: shownAddress(variables[address] ?? recipient),
      billed: key && `the API key in ${key}`,
      settings: { model: undefined },
    }
  );
}

export type ChosenReviewer = {
  name: string;
  /** Who gets the plan, and whose account pays. */
  recipient: string;
  family: string | null;
  readsCode: boolean;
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
  const { recipient, billed, settings } = accountOf(kind, variables);
  return {
    name,
    recipient: billed ? `${recipient}, billed to ${billed}` : recipient,
    family: familyOf({ model: argument || String(settings.model ?? "") }) ?? familyOf({ model: prefix }),
    readsCode: !kind.argument,
  };
}

/** The vendors whose keys are set. Using one takes a model id, and none is built in. */
export function vendorsWithKeys(variables: Variables): string[] {
  return ["openai", "anthropic", "google"].filter((vendor) =>
    KINDS[vendor]?.required?.some((key) => variables[key]),
  );
}
