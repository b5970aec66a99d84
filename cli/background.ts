import { spawn } from "node:child_process";
import { closeSync, existsSync, mkdirSync, openSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hasCode, WrongServer } from "@/client/error";
import type { Transport } from "@/client/transport";
import { HAS_SERVER } from "@/local/build";
import {
  dataFolder,
  readIfPresent,
  readSettingsFile,
  readVariables,
  type Variables,
} from "@/local/data-folder";
import { lockIfFree } from "@/local/file-lock";
import { isLoopback } from "@/local/loopback";
import { PACKAGE_ROOT } from "@/local/package-root";
import { machineVariables, ownVariables } from "./setup/server-variables";

export type ServerProbe = Pick<Transport, "connection" | "health">;

export const COMMAND_FILE = join(PACKAGE_ROOT, "bin", "countersign.js");

const POLL_MS = 100;
const START_OR_STOP_MS = 90_000;
/** Our server exits if one started by hand holds the data folder. That one gets this long to answer. */
const AFTER_EXIT_MS = 3000;
const LOG_BYTES = 5_000_000;

/** Takes the background server's lock. Of several processes started at once, only one gets true. */
export function becomeBackgroundServer(): boolean {
  const folder = dataFolder();
  if (!lockIfFree(folder.backgroundLock)) return false;
  writeFileSync(folder.backgroundPid, String(process.pid), { mode: 0o600 });
  if (statSync(folder.backgroundLog).size > LOG_BYTES) truncateSync(folder.backgroundLog);
  return true;
}

function isBackgroundServerAlive(): boolean {
  const { backgroundLock } = dataFolder();
  if (!HAS_SERVER || !existsSync(backgroundLock)) return false;
  const unlock = lockIfFree(backgroundLock);
  unlock?.();
  return !unlock;
}

/** Whoever names both an address and a key runs that server themselves. */
export function isOursToStart(client: ServerProbe): boolean {
  const { COUNTERSIGN_URL, COUNTERSIGN_KEY } = readVariables();
  return HAS_SERVER && client.connection().local && !(COUNTERSIGN_URL && COUNTERSIGN_KEY);
}

/** The health check's error, if any. */
function faultOf(client: ServerProbe): Promise<unknown> {
  return client.health({ retrySeconds: 0, answerSeconds: 5 }).then(
    () => undefined,
    (error) => error,
  );
}

/** A server of another version is up too, and the next call says what to do about it. */
export async function isUp(client: ServerProbe): Promise<boolean> {
  const fault = await faultOf(client);
  return !fault || hasCode(fault, "version_mismatch");
}

/** Throws where another program holds the port that the server would need. */
async function freePort(client: ServerProbe, port: string | undefined): Promise<void> {
  const fault = await faultOf(client);
  if (!(fault instanceof WrongServer)) return;
  // Our own server cannot prove itself either if it has run since before an upgrade.
  if (await stopBackgroundServer()) return;
  if (port === new URL(client.connection().url).port) throw fault;
}

/** The caller's environment is that of whatever project is open, and must not change what `setup` agreed. */
function serverEnvironment(lastAddress: URL): Variables {
  const folder = dataFolder();
  const given = existsSync(folder.settings) ? {} : ownVariables(process.env);
  const saved = readSettingsFile(folder);
  const port = given.PORT ?? saved.PORT?.trim();
  const unsaved = Object.entries(machineVariables(process.env)).filter(([name]) => !saved[name]);
  return {
    ...Object.fromEntries(unsaved),
    ...given,
    // Links that were handed out before the reboot keep working.
    ...(!port && isLoopback(lastAddress) && { PORT: lastAddress.port }),
    COUNTERSIGN_DATA: folder.root,
    COUNTERSIGN_QUIET_LINK: "1",
  };
}

/** Starts this machine's server so that it outlives the caller, and waits until it answers. */
export async function startBackgroundServer(client: ServerProbe, extra: Variables = {}): Promise<void> {
  const folder = dataFolder();
  mkdirSync(folder.root, { recursive: true, mode: 0o700 });
  const env = serverEnvironment(new URL(client.connection().url));
  if (existsSync(folder.address)) await freePort(client, env.PORT ?? readSettingsFile(folder).PORT?.trim());
  const log = openSync(folder.backgroundLog, "a", 0o600);
  const child = spawn(process.execPath, [COMMAND_FILE, "serve", "--background"], {
    cwd: folder.root,
    env: { NODE_ENV: "production", ...env, ...extra },
    stdio: ["ignore", log, log],
    detached: true,
    windowsHide: true,
  });
  child.unref();
  closeSync(log);

  let giveUpAt = Date.now() + START_OR_STOP_MS;
  while (Date.now() < giveUpAt) {
    await sleep(POLL_MS);
    if (client.connection().key && (await isUp(client))) return;
    const hasExited = child.exitCode !== null || child.signalCode !== null;
    if (hasExited && !isBackgroundServerAlive()) giveUpAt = Math.min(giveUpAt, Date.now() + AFTER_EXIT_MS);
  }
  const lastWords = readIfPresent(folder.backgroundLog)?.split("\n").at(-1)?.slice(0, 500) ?? "";
  throw new Error(`The local server did not start. ${lastWords} (Its log is ${folder.backgroundLog}.)`);
}

/** False where none runs. The lock shows that the recorded process id is still that server's. */
export async function stopBackgroundServer(): Promise<boolean> {
  if (!isBackgroundServerAlive()) return false;
  // A server writes its id just after it takes the lock.
  await sleep(POLL_MS);
  const pid = Number(readIfPresent(dataFolder().backgroundPid));
  if (!(pid > 1)) throw new Error("The background server is just starting. Try again.");
  process.kill(pid, "SIGTERM");
  const giveUpAt = Date.now() + START_OR_STOP_MS;
  while (isBackgroundServerAlive()) {
    if (Date.now() > giveUpAt) throw new Error(`The background server (process ${pid}) does not stop.`);
    await sleep(POLL_MS);
  }
  return true;
}
