import { existsSync } from "node:fs";
import {
  type DataFolder,
  dataFolder,
  readIfPresent,
  readSettingsFile,
  readVariables,
  type Variables,
} from "./data-folder";
import { type Login, readLogin } from "./login";
import { isLoopback } from "./loopback";

export type Connection = {
  url: string;
  key: string | undefined;
  /** The server is the one that uses this machine's data folder. */
  local: boolean;
  /** Holds the key with which that server must prove itself before it is sent anything. */
  proofKeyFile?: string;
  /** The key is that of `countersign login`. */
  personal?: boolean;
};

export function parseAddress(address: string): URL {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new Error(`The server's address must start with http:// or https://, but it is "${address}".`);
}

function isSameServer(one: URL, other: URL): boolean {
  const bothHere = isLoopback(one) && isLoopback(other);
  return bothHere ? one.protocol === other.protocol && one.port === other.port : one.origin === other.origin;
}

/** The server that uses this machine's data folder, at `port` if it has yet to run. */
function ownAddress(folder: DataFolder, port: string | undefined): URL {
  return parseAddress(readIfPresent(folder.address) || `http://127.0.0.1:${port?.trim() || 4100}`);
}

function toOwnServer(folder: DataFolder, { origin, protocol }: URL, key: string | undefined): Connection {
  // Over TLS, the certificate is the proof.
  return { url: origin, key, local: true, ...(protocol === "http:" && { proofKeyFile: folder.agentKey }) };
}

/**
 * Where to call, and with which key: the environment, then the login, then the settings, then this machine's server.
 * A key from the data folder goes to the server that it was saved for, whatever address the environment names.
 */
export function findConnection(environment: Variables = process.env): Connection {
  const [named, key] = [environment.COUNTERSIGN_URL?.trim(), environment.COUNTERSIGN_KEY?.trim()];
  const folder = dataFolder(environment);
  const login = named && key ? undefined : readLogin(folder);
  const saved = login && connectionOf(login, folder);
  if (!saved || (named && !isSameServer(parseAddress(named), new URL(saved.url))))
    return connectionWithoutLogin(environment);
  return key ? { ...saved, key, personal: false } : saved;
}

export function connectionOf({ url, key, own }: Login, folder = dataFolder()): Connection {
  const server = own ? toOwnServer(folder, ownAddress(folder, undefined), key) : { url, key, local: false };
  return { ...server, personal: true };
}

/** This machine's server must prove itself, and may come back on another port. */
export function isOwnServer(address: URL, folder = dataFolder()): boolean {
  return existsSync(folder.address) && isSameServer(address, ownAddress(folder, undefined));
}

/** Also for the operator's commands, which are about the server that runs here. */
export function connectionWithoutLogin(environment: Variables = process.env): Connection {
  const variables = readVariables(environment);
  const folder = dataFolder(environment);
  const own = ownAddress(folder, variables.PORT);
  const named = variables.COUNTERSIGN_URL ? parseAddress(variables.COUNTERSIGN_URL) : own;
  const given = environment.COUNTERSIGN_KEY?.trim();
  const { address, key } = given ? { address: named, key: given } : savedKeyFor(named, folder);
  if (!isSameServer(address, own)) return { url: address.origin, key, local: false };
  const ownKey = readIfPresent(folder.agentKey);
  // Another key, with an address or a folder that no server has used, is for a server run elsewhere, as in a container.
  if (key && key !== ownKey && (variables.COUNTERSIGN_URL || !existsSync(folder.address)))
    return { url: address.origin, key, local: true };
  return toOwnServer(folder, own, key ?? ownKey);
}

/** The settings' key, with their own spelling of the address: 127.0.0.2 may be another listener than 127.0.0.1. */
function savedKeyFor(named: URL, folder: DataFolder): { address: URL; key?: string } {
  const { COUNTERSIGN_URL: url, COUNTERSIGN_KEY: key, PORT } = readSettingsFile(folder);
  if (!key?.trim()) return { address: named };
  const saved = url?.trim() ? parseAddress(url) : ownAddress(folder, PORT);
  return isSameServer(named, saved) ? { address: saved, key: key.trim() } : { address: named };
}
