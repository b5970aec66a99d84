import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { decodeText } from "./decode-text";

export type Variables = Record<string, string | undefined>;

/** The files that the server and the command share on one machine. */
export function dataFolder(variables: Variables = process.env) {
  const root = resolve(variables.COUNTERSIGN_DATA?.trim() || envPaths("countersign", { suffix: "" }).data);
  const inside = (name: string) => join(root, name);
  return {
    root,
    database: inside("database"),
    settings: inside("settings.json"),
    secret: inside("secret"),
    /** The agent key that the command uses on this machine. */
    agentKey: inside("agent.key"),
    /** The server and the personal key of `countersign login`. */
    login: inside("login.json"),
    /** Where the server that last used this folder listens. */
    address: inside("address"),
    /** The link that makes the first admin; there only while no admin exists. */
    firstAdminLink: inside("first-admin-link"),
    /** Which run each file and each coding session is on. */
    threads: inside("threads"),
    /** For each coding session, what the user typed and which work is under way. */
    conversations: inside("conversations"),
    /** For each repository, the checks that a person allowed, and the servers that may get its code. */
    repositories: inside("repositories"),
    /** For each checkout, the snapshots of its files and its open runs. */
    checkouts: inside("checkouts"),
    /** The settings as they were before `setup` changed them. */
    beforeSetup: inside("before-setup.json"),
    /** Of a server started in the background: the lock that it holds, its process id and its output. */
    backgroundLock: inside("background.lock"),
    backgroundPid: inside("background.pid"),
    backgroundLog: inside("server.log"),
  };
}

export type DataFolder = ReturnType<typeof dataFolder>;

export function readIfPresent(path: string): string | undefined {
  return existsSync(path) ? new TextDecoder().decode(readFileSync(path)).trim() : undefined;
}

export function readSettingsFile(folder: DataFolder): Variables {
  try {
    const text = existsSync(folder.settings) ? decodeText(readFileSync(folder.settings)) : "";
    const saved: Record<string, unknown> = JSON.parse(text.trim() || "{}");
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
