import { dataFolder, readIfPresent, readVariables, type Variables } from "./data-folder";

export type Connection = {
  url: string;
  key: string | undefined;
  /** The server is the one that uses this machine's data folder. */
  local: boolean;
};

const THIS_MACHINE = ["localhost", "127.0.0.1", "[::1]"];

export function parseAddress(address: string): URL {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new Error(`The server's address must start with http:// or https://, but it is "${address}".`);
}

export function isLoopback({ hostname }: URL): boolean {
  return THIS_MACHINE.includes(hostname);
}

function isSameServer(one: URL, other: URL): boolean {
  const bothHere = isLoopback(one) && isLoopback(other);
  return bothHere ? one.protocol === other.protocol && one.port === other.port : one.origin === other.origin;
}

/** Where to call, and with which key. The data folder's key goes to that folder's own server and no other. */
export function findConnection(environment: Variables = process.env): Connection {
  const variables = readVariables(environment);
  const folder = dataFolder(environment);
  const own = parseAddress(
    readIfPresent(folder.address) || `http://127.0.0.1:${variables.PORT?.trim() ?? 4100}`,
  );
  const named = variables.COUNTERSIGN_URL ? parseAddress(variables.COUNTERSIGN_URL) : own;
  const key = variables.COUNTERSIGN_KEY?.trim();
  if (!isSameServer(named, own)) return { url: named.origin, key, local: false };
  return key
    ? { url: named.origin, key, local: true }
    : { url: own.origin, key: readIfPresent(folder.agentKey), local: true };
}
