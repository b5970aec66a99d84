import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";

/** Returns the address. The demo has no sign-in, so it listens nowhere else, whatever HOST says. */
export async function listen(server: Server, port: number): Promise<string> {
  await once(server.listen(port, "127.0.0.1"), "listening").catch(({ code }) => {
    throw new Error(`Cannot listen on port ${port} (${code}). Unset PORT to take a free one.`);
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export async function close(server: Server): Promise<void> {
  const closed = once(server.close(), "close");
  server.closeAllConnections();
  await closed;
}
