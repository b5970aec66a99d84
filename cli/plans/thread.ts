import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { writeFileSync as writeAtomically } from "atomically";
import { dataFolder, readIfPresent } from "@/local/data-folder";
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
};

const fileOf = (identity: string) => join(dataFolder().threads, `${sha256(identity)}.json`);

export function readThread(identity: string): Thread {
  return { external_id: identity, ...JSON.parse(readIfPresent(fileOf(identity)) || "{}") };
}

export function saveThread(identity: string, thread: Thread): Thread {
  mkdirSync(dataFolder().threads, { recursive: true, mode: 0o700 });
  writeAtomically(fileOf(identity), JSON.stringify(thread), { fsync: false });
  return thread;
}

/** Leaves the earlier run behind: from now on this identity means a new one. */
export function restartThread(identity: string): Thread {
  return saveThread(identity, { external_id: `${identity}#${randomUUID()}` });
}
