import { isOursToStart, isUp, type ServerProbe, startBackgroundServer } from "./background";
import { note } from "./output/terminal";

/** Only this machine's own server is ever started. */
export async function startIfDown(client: ServerProbe): Promise<void> {
  if (!isOursToStart(client) || (await isUp(client))) return;
  note("Starting the server…");
  await startBackgroundServer(client);
}
