import { showInBrowser } from "@/cli/browser";
import { connect } from "@/cli/connect";
import { note, print } from "@/cli/output/terminal";
import { startIfDown } from "@/cli/start-if-down";

/** Agents can run this too, so it signs nobody in. */
export async function open(id?: string): Promise<number> {
  const client = connect();
  await startIfDown(client);
  const status = await client.status();
  const url = id ? (await client.getRun(id)).url : new URL("/", status.url).href;
  print(url);
  if (!status.has_admin)
    note("Nobody can sign in yet. Run `countersign setup` in a terminal to become the admin.");
  await showInBrowser(url);
  return 0;
}
