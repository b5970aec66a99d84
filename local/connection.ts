import { dataFolder, readIfPresent, readVariables, type Variables } from "./data-folder";
import { isLoopback } from "./loopback";

export type Connection = {
  url: string;
  key: string | undefined;
  /** The server is the one that uses this machine's data folder. */
  local: boolean;
  /** Holds the key with which that server must prove itself before it is sent anything. */
  proofKeyFile?: string;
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

/** Where to call, and with which key. The data folder's key goes to that folder's own server and no other. */
export function findConnection(environment: Variables = process.env): Connection {
  const variables = readVariables(environment);
  const folder = dataFolder(environment);
  const lastAddress = readIfPresent(folder.address);
  const own = parseAddress(lastAddress || `http://127.0.0.1:${variables.PORT?.trim() ?? 4100}`);
  const named = variables.COUNTERSIGN_URL ? parseAddress(variables.COUNTERSIGN_URL) : own;
  const key = variables.COUNTERSIGN_KEY?.trim();
  if (!isSameServer(named, own)) return { url: named.origin, key, local: false };
  const ownKey = readIfPresent(folder.agentKey);
  // Another key, with an address or a folder that no server has used, is for a server run elsewhere, as in a container.
  if (key && key !== ownKey && (variables.COUNTERSIGN_URL || !lastAddress))
    return { url: named.origin, key, local: true };
  return {
    url: own.origin,
    key: key ?? ownKey,
    local: true,
    // Over TLS, the certificate is the proof.
    ...(own.protocol === "http:" && { proofKeyFile: folder.agentKey }),
  };
}
