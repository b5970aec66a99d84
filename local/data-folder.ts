import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import envPaths from "env-paths";

export type Variables = Record<string, string | undefined>;

/** The files that the server and the command share on one machine. */
export function dataFolder(variables: Variables = process.env) {
  const root = resolve(variables.COUNTERSIGN_DATA?.trim() || envPaths("countersign", { suffix: "" }).data);
  return {
    root,
    database: join(root, "database"),
    settings: join(root, "settings.json"),
    secret: join(root, "secret"),
    /** The agent key that the command uses on this machine. */
    agentKey: join(root, "agent.key"),
    /** Where the server that last used this folder listens. */
    address: join(root, "address"),
    /** The link that makes the first admin; there only while no admin exists. */
    firstAdminLink: join(root, "first-admin-link"),
    /** Which run each file and each coding session is on. */
    threads: join(root, "threads"),
    /** The settings as they were before `setup` changed them. */
    beforeSetup: join(root, "before-setup.json"),
    /** Of a server started in the background: the lock that it holds, its process id and its output. */
    backgroundLock: join(root, "background.lock"),
    backgroundPid: join(root, "background.pid"),
    backgroundLog: join(root, "server.log"),
  };
}

export type DataFolder = ReturnType<typeof dataFolder>;

export function readIfPresent(path: string): string | undefined {
  return existsSync(path) ? new TextDecoder().decode(readFileSync(path)).trim() : undefined;
}

export function readSettingsFile(folder: DataFolder): Variables {
  try {
    const saved: Record<string, unknown> = JSON.parse(readIfPresent(folder.settings) || "{}");
    return Object.fromEntries(Object.entries(saved).map(([name, value]) => [name, String(value ?? "")]));
  } catch (error) {
    throw new Error(`Cannot read ${folder.settings}: ${(error as Error).message}`);
  }
}

/** The environment over the settings file. A blank value is unset. */
export function readVariables(environment: Variables = process.env): Variables {
  const layers = [readSettingsFile(dataFolder(environment)), environment];
  return Object.fromEntries(layers.flatMap(Object.entries).filter(([, value]) => value?.trim()));
}
