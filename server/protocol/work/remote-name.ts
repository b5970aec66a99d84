const WITH_SCHEME = /^[\w+.-]+:\/\/(?:[^/]*@)?([^/:]+)(?::\d*)?\/(.*)/s;
/** `user@host:path`. One letter before the colon is a drive. */
const LIKE_SCP = /^(?:[^/\\@]*@)?([^/\\:@]{2,}):(?!\/\/)\/?(.*)/s;

/** One name for a remote, whether it was cloned over SSH or HTTPS. A folder keeps its path. Lists are stored under it. */
export function remoteName(address: string): string {
  const [, host, path] = WITH_SCHEME.exec(address) ?? LIKE_SCP.exec(address) ?? [];
  return host ? `${host.toLowerCase()}/${path?.replace(/(?:\.git)?\/?$/, "")}` : address;
}
