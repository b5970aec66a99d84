import pg from "pg";
import { log } from "@/server/log";

const RECONNECT_MS = 500;
/** A connection that a firewall dropped in silence is found only by using it. */
const PROBE_MS = 15_000;

/** Listens on a connection of its own, and on a new one whenever that is lost. Resolves to its `stop`. */
export async function listen(
  config: pg.ClientConfig,
  channel: string,
  onMessage: (payload: string) => void,
): Promise<() => Promise<void>> {
  const subscribe = `LISTEN ${pg.escapeIdentifier(channel)}`;
  let current: pg.Client;
  let retry: NodeJS.Timeout | undefined;
  let stopped = false;

  async function connect() {
    const client = new pg.Client({ ...config, query_timeout: PROBE_MS });
    current = client;
    client.on("error", (error) =>
      log.warn({ cause: error.message }, "Lost the connection for notifications"),
    );
    client.on("notification", ({ payload }) => onMessage(payload ?? ""));
    try {
      await client.connect();
      await client.query(subscribe);
    } catch (error) {
      await client.end();
      throw error;
    }
    const probe = setInterval(() => client.query(subscribe).catch(() => client.end()), PROBE_MS);
    client.once("end", () => {
      clearInterval(probe);
      reconnect();
    });
  }

  function reconnect() {
    if (!stopped) retry = setTimeout(() => connect().catch(reconnect), RECONNECT_MS);
  }

  await connect();
  return () => {
    stopped = true;
    clearTimeout(retry);
    return current.end();
  };
}
