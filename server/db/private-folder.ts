import { chmodSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { DataFolder } from "@/local/data-folder";
import { log } from "@/server/log";

const OWNER_ONLY = 0o700;
const STICKY = 0o1000;

/** Creates the data folder, or closes an existing one to other users. */
export function makePrivateFolder(folder: DataFolder): void {
  const { root, database } = folder;
  const ours = [...Object.values(folder), `${database}.new`, join(root, "lost+found")];
  try {
    mkdirSync(root, { recursive: true, mode: OWNER_ONLY });
    const { mode } = statSync(root);
    if ((mode & 0o777) === OWNER_ONLY) return;

    const holdsOtherFolders = readdirSync(root, { withFileTypes: true }).some(
      (entry) => entry.isDirectory() && !ours.includes(join(root, entry.name)),
    );
    // Closing a folder such as /tmp or /var/lib would break the machine.
    if (mode & STICKY || holdsOtherFolders) {
      log.warn(
        { folder: root },
        "COUNTERSIGN_DATA is shared with other programs; give it a folder of its own",
      );
    } else {
      chmodSync(root, OWNER_ONLY);
    }
  } catch (error) {
    throw new Error(`Cannot use ${root} as the data folder (COUNTERSIGN_DATA): ${(error as Error).message}`);
  }
}
