import { join } from "node:path";
import type { Checkout } from "@/client/evidence/checkout";
import { maskSecrets } from "@/client/evidence/mask";
import type { Connection } from "@/local/connection";
import { dataFolder } from "@/local/data-folder";
import { readJsonFile, writeJsonFile } from "@/local/json-file";
import { isLoopback } from "@/local/loopback";
import { sha256 } from "@/server/protocol/digest";

/** What a person allowed for one repository on this machine. It is kept outside the repository, which agents write. */
export type Allowances = {
  checks: string[];
  /** The limit for each check. */
  seconds: number;
  /** For servers on other machines, by address: whether they may be sent this repository's code. */
  servers: Record<string, boolean>;
};

const NOTHING_ALLOWED: Allowances = { checks: [], seconds: 900, servers: {} };

const fileOf = ({ commonDir }: Checkout) => join(dataFolder().repositories, `${sha256(commonDir)}.json`);

export function readAllowances(checkout: Checkout): Allowances {
  return { ...NOTHING_ALLOWED, ...readJsonFile<Allowances>(fileOf(checkout)) };
}

export function saveAllowances(checkout: Checkout, changes: Partial<Allowances>): void {
  writeJsonFile(fileOf(checkout), { ...readAllowances(checkout), ...changes });
}

export const isOnThisMachine = ({ url, local }: Connection) => local || isLoopback(url);

export function maySendCode(checkout: Checkout, connection: Connection): boolean {
  return isOnThisMachine(connection) || readAllowances(checkout).servers[connection.url] === true;
}

export function allowServer(checkout: Checkout, url: string, allowed: boolean): void {
  saveAllowances(checkout, { servers: { ...readAllowances(checkout).servers, [url]: allowed } });
}

/** A command is sent and shown as it is, since it names the check. */
export function requireNoSecret(commands: string[]): void {
  const exposed = commands.find((command) => maskSecrets(command) !== command);
  if (exposed)
    throw new Error(
      `The check \`${maskSecrets(exposed)}\` holds a secret. Pass that in a variable, or put the line in a script.`,
    );
}

export const isTurnedOff = (checkout: Checkout, url: string) =>
  readAllowances(checkout).servers[url] === false;
