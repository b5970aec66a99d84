import { mkdirSync, statfsSync } from "node:fs";
import { execaSync } from "execa";

const MEGABYTES = 1500;

/** A file system in memory that can be filled without harm. Null where mounting is not permitted. */
export function mountSmallDisk(folder: string) {
  mkdirSync(folder);
  const options = `size=${MEGABYTES}m,mode=755`;
  if (execaSync("mount", ["-t", "tmpfs", "-o", options, "tmpfs", folder], { reject: false }).failed)
    return null;
  const unmount = () => execaSync("umount", ["--lazy", folder], { reject: false });
  process.on("exit", unmount);
  const resize = (bytes: number) =>
    execaSync("mount", ["-o", `remount,size=${bytes}`, folder], { reject: false });
  return {
    unmount,
    /** Shrinks it to what it holds, so that the next write that needs room fails with ENOSPC. */
    fill() {
      for (;;) {
        const { blocks, bfree, bsize } = statfsSync(folder);
        if (!resize((blocks - bfree) * bsize).failed) return;
      }
    },
    free: () => void resize(MEGABYTES * 2 ** 20),
  };
}
