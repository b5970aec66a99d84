import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { dataFolder } from "@/local/data-folder";
import { readJsonFile, writeJsonFile } from "@/local/json-file";
import { sha256 } from "@/server/protocol/digest";

/** What this machine remembers of one file, or of one agent's session, between calls. It approves nothing. */
export type Thread = {
  external_id: string;
  /** The user's turn in which the hook last saw a plan. */
  turn?: string;
  /** That plan's digest. */
  digest?: string;
  /** The run and version that the agent was last told of. */
  told?: string;
  /** The reason that the agent last escalated with. */
  escalated?: string;
  /** The run whose wait for a person the user was shown, and the digest of the plan that then waited. */
  notice?: { run: string; waited?: string };
  /** Denials in a row that gave the agent nothing to work on. */
  dead_ends?: number;
};

/** A file's name takes 255 bytes at most. */
const LONGEST_NAME = 200;

function fileOf(identity: string): string {
  const name = Buffer.from(identity).toString("hex");
  return join(dataFolder().threads, `${name.length > LONGEST_NAME ? sha256(identity) : name}.json`);
}

export function readThread(identity: string): Thread {
  return { external_id: identity, ...readJsonFile<Thread>(fileOf(identity)) };
}

export function saveThread(identity: string, thread: Thread): Thread {
  writeJsonFile(fileOf(identity), thread);
  return thread;
}

/** Leaves the earlier run behind: from now on this identity means a new one. */
export function restartThread(identity: string): Thread {
  return saveThread(identity, { external_id: `${identity}#${randomUUID()}` });
}
