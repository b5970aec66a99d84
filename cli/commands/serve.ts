import { becomeBackgroundServer, stopBackgroundServer } from "@/cli/background";
import { importBuilt } from "@/cli/built";
import { print } from "@/cli/output/terminal";

export async function serve({ background }: { background?: boolean }): Promise<number> {
  if (background && !becomeBackgroundServer()) return 0;
  // The server starts as it is imported, and from then on keeps the process alive.
  await importBuilt("server");
  return 0;
}

export async function stop(): Promise<number> {
  const stopped = await stopBackgroundServer();
  print(stopped ? "Stopped. The next hook starts it again." : "No server is running in the background.");
  return 0;
}
