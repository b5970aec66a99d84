// Stands in for node:crypto in the command's bundles, so that a hook can load it while it waits for the server.
const load = () => process.getBuiltinModule("node:crypto");

export const hash = (algorithm: string, content: string | Uint8Array) => load().hash(algorithm, content);
export const randomUUID = () => load().randomUUID();
export const createHmac = (algorithm: string, key: string) => load().createHmac(algorithm, key);
