import launch from "open";
import { parseAddress } from "@/local/connection";

/** Does nothing where there is no screen, as over SSH: a text browser would take over the agent's terminal. */
export async function showInBrowser(url: string): Promise<void> {
  const { DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME } = process.env;
  if (process.platform === "linux" && !(DISPLAY || WAYLAND_DISPLAY || WSL_DISTRO_NAME)) return;
  // The link has been printed too, so a machine without a browser loses nothing.
  await launch(parseAddress(url).href).catch(() => {});
}
