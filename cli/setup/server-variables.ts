import type { Variables } from "@/local/data-folder";
import { variablesOfModel } from "./reviewers";

/** What programs need to run, to reach the network, and to find the user's own logins. */
const OF_THE_MACHINE = new RegExp(
  `^(?:${[
    "PATH|HOME|USER|LOGNAME|SHELL|TMPDIR|TZ|LANG|LC_\\w+|XDG_\\w+|DBUS_SESSION_BUS_ADDRESS",
    "PATHEXT|COMSPEC|SYSTEMROOT|SYSTEMDRIVE|WINDIR|USERNAME|USERPROFILE|(?:LOCAL)?APPDATA|PROGRAMFILES|TEMP|TMP",
    "(?:HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(?:FILE|DIR)",
    "CLAUDE_CONFIG_DIR|CLAUDE_CODE_OAUTH_TOKEN|CODEX_HOME|GEMINI_CLI_HOME|GOOGLE_CLOUD_PROJECT",
  ].join("|")})$`,
  "i",
);
const OURS = /^(?:COUNTERSIGN_(?!(?:DATA|REVIEWING|QUIET_LINK)$)|(?:PORT|AGENT_TEAM_MAX_REVIEW_ROUNDS)$)/;

function picked(variables: Variables, wanted: (name: string) => boolean): Variables {
  return Object.fromEntries(
    Object.entries(variables).filter(([name, value]) => value?.trim() && wanted(name)),
  );
}

export const machineVariables = (variables: Variables) =>
  picked(variables, (name) => OF_THE_MACHINE.test(name));

/** A person's password, which is never saved where an agent could read it. */
export const firstAdminVariables = (variables: Variables) =>
  picked(variables, (name) => name.startsWith("COUNTERSIGN_ADMIN_"));

/** Those that are plainly meant for Countersign, and not for whatever project is open. */
export function ownVariables(variables: Variables): Variables {
  const models = [variables.COUNTERSIGN_REVIEWERS, variables.COUNTERSIGN_PLANNER].join().split(",");
  const implied = [
    ...models.flatMap((name) => variablesOfModel(name.trim(), variables)),
    // These are any project's names too, so each counts only beside one of ours.
    variables.COUNTERSIGN_SECRET?.trim() && "DATABASE_URL",
    variables.COUNTERSIGN_MAIL_FROM?.trim() && "SMTP_URL",
  ];
  return picked(variables, (name) => OURS.test(name) || implied.includes(name));
}
