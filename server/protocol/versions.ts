/** The client sends its version in this header, and the server answers with its own. */
export const VERSION_HEADER = "countersign-version";

/** Where a server hands out its own version of the command. */
export const COMMAND_PATH = "/cli.tgz";

/** Raise it with a change that an earlier command would misread. */
export const OLDEST_COMMAND = "0.2.0";

const VERSION = /^(\d{1,9})\.(\d{1,9})\.(\d{1,9})(?:[-+][\w.+-]{1,64})?$/;

export const isVersion = (text: unknown): text is string => typeof text === "string" && VERSION.test(text);

/** By the first `parts` of major, minor and patch. */
function isBefore(one: string, other: string, parts = 3): boolean {
  const numbersOf = (version: string) => (VERSION.exec(version) ?? []).slice(1, 1 + parts).map(Number);
  const others = numbersOf(other);
  const differences = numbersOf(one).map((number, place) => number - (others[place] ?? 0));
  return (differences.find(Boolean) ?? 0) < 0;
}

/** A command that is `behind` still works. */
export type Fit = "fits" | "behind" | "too_new" | "too_old";

export function fitOf(command: string, server: string, oldest = OLDEST_COMMAND): Fit {
  if (isBefore(server, command, 2)) return "too_new";
  if (isBefore(command, oldest)) return "too_old";
  return isBefore(command, server) ? "behind" : "fits";
}

/** From version 12, npm installs from an address only with that flag. Earlier ones accept it too. */
export const installCommand = (url: string) => `npm install -g --allow-remote=all ${url}${COMMAND_PATH}`;

/** For a command that the server refuses. */
export function misfitText(command: string, server: string, url: string): string {
  const how = fitOf(command, server) === "too_new" ? "newer than" : "too old for";
  return `This command (${command}) is ${how} its server (${server}), so nothing was done. Install the one that fits: \`${installCommand(url)}\`.`;
}
