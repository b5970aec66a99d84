import { join } from "node:path";
import type { Checkout } from "@/client/evidence/checkout";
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
  /** The servers on other machines that may be sent this repository's code. */
  servers: string[];
};

const NOTHING_ALLOWED: Allowances = { checks: [], seconds: 900, servers: [] };

const fileOf = ({ commonDir }: Checkout) => join(dataFolder().repositories, `${sha256(commonDir)}.json`);

export function readAllowances(checkout: Checkout): Allowances {
  return { ...NOTHING_ALLOWED, ...readJsonFile<Allowances>(fileOf(checkout)) };
}

export function saveAllowances(checkout: Checkout, changes: Partial<Allowances>): void {
  writeJsonFile(fileOf(checkout), { ...readAllowances(checkout), ...changes });
}

export const isOnThisMachine = ({ url, local }: Connection) => local || isLoopback(url);

export function maySendCode(checkout: Checkout, connection: Connection): boolean {
  return isOnThisMachine(connection) || readAllowances(checkout).servers.includes(connection.url);
}

export function allowServer(checkout: Checkout, url: string, allowed = true): void {
  const others = readAllowances(checkout).servers.filter((server) => server !== url);
  saveAllowances(checkout, { servers: allowed ? [...others, url] : others });
}
