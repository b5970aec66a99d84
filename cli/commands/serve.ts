import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { becomeBackgroundServer, stopBackgroundServer } from "@/cli/background";
import { print } from "@/cli/output/terminal";
import { PACKAGE_ROOT } from "@/local/package-root";

export async function serve({ background }: { background?: boolean }): Promise<number> {
  if (background && !becomeBackgroundServer()) return 0;
  // The server starts as it is imported, and from then on keeps the process alive.
  await import(pathToFileURL(join(PACKAGE_ROOT, "dist", "server.js")).href);
  return 0;
}

export async function stop(): Promise<number> {
  const stopped = await stopBackgroundServer();
  print(stopped ? "Stopped. The next hook starts it again." : "No server is running in the background.");
  return 0;
}
