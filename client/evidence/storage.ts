import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { GitContext } from "./git";
import { quoteAsGit, statOf } from "./paths";

const DAY_MS = 86_400_000;
const UNUSED_DAYS = 30;

/** A folder for one job. Two processes never share one, so a killed process leaves no lock in another's way. */
export async function withScratch<T>(storage: string, job: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(storage, "scratch", "job-"));
  try {
    return await job(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Makes the bare repository that holds the snapshots. It reads the user's objects, and none of their settings. */
export async function openStore(storage: string, userObjects: string, format: string): Promise<GitContext> {
  const folder = join(storage, `${format}.git`);
  mkdirSync(join(storage, "scratch"), { recursive: true, mode: 0o700 });
  if (!existsSync(join(folder, "HEAD")))
    await withScratch(storage, async (scratch) => {
      for (const name of ["objects", "refs"]) mkdirSync(join(folder, name), { recursive: true });
      const config = `[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = ${format}\n`;
      for (const [name, text] of Object.entries({ config, HEAD: "ref: refs/heads/none\n" })) {
        writeFileSync(join(scratch, name), text, { flush: true });
        renameSync(join(scratch, name), join(folder, name));
      }
    });
  return {
    folder,
    variables: {
      GIT_DIR: folder,
      GIT_OBJECT_DIRECTORY: join(folder, "objects"),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: quoteAsGit(Buffer.from(userObjects).toString("latin1")),
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CONFIG_COUNT: "0",
      GIT_ATTR_NOSYSTEM: "1",
    },
    settings: { "core.attributesFile": "/dev/null", "core.excludesFile": "/dev/null" },
  };
}

function removeOlder(folder: string, days: number): void {
  for (const name of readdirSync(folder)) {
    const modified = Number(statOf(join(folder, name))?.mtimeMs);
    if (modified < Date.now() - days * DAY_MS) rmSync(join(folder, name), { recursive: true, force: true });
  }
}

/** Removes what killed processes left. */
export function sweepScratch(storage: string): void {
  removeOlder(join(storage, "scratch"), 1);
}

/** Git touches an object whenever a snapshot holds it again, so an old one belongs to no recent snapshot. */
export function sweepObjects(store: GitContext): void {
  const objects = join(store.folder, "objects");
  for (const entry of readdirSync(objects, { withFileTypes: true }))
    if (entry.isDirectory()) removeOlder(join(objects, entry.name), UNUSED_DAYS);
}
