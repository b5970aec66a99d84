import { chmodSync, existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Dice } from "@/test/dice";
import { UNATTENDED } from "@/test/harness/caller";
import { dropConnection, hang, startMockModels, status } from "@/test/harness/models";
import { postgresIn } from "@/test/harness/postgres";
import type { Variables } from "@/test/harness/processes";
import { startReceivers, WEBHOOK_SECRET } from "@/test/receivers";
import { scriptedJudge } from "@/test/records";
import { childrenOf, freePort, Replica, signal, until } from "./processes";
import { startProxy } from "./proxy";
import { mountSmallDisk } from "./small-disk";

export const STAGES = { embedded: 1, postgres: 1, replicas: 3 };
export type Stage = keyof typeof STAGES;

/** A scripted model and a webhook's receiver. While `outage.active`, both hang, fail and drop connections. */
async function startServices(dice: Dice) {
  const [models, receivers] = await Promise.all([startMockModels(), startReceivers()]);
  const outage = { active: false, hangOn: null as string | null };
  const faults = [hang(), status(500), status(429), dropConnection()];
  models.script(async (call) => {
    if (outage.hangOn && call.prompt.includes(outage.hangOn)) return hang();
    // Long enough that most kills land on a review.
    await new Promise((resolve) => setTimeout(resolve, dice(150)));
    return (outage.active && faults[dice(5)]) || scriptedJudge(call);
  });
  /** The ids under which each run's alarms were accepted. */
  const accepted = new Map<string, string[]>();
  receivers.script.http = ({ body, headers }, response) => {
    if (outage.active)
      return void (dice(2) ? response.writeHead(503).end() : setTimeout(() => response.destroy(), 3000));
    const name = `${body.data.run_id} ${body.data.reason}`;
    accepted.set(name, [...(accepted.get(name) ?? []), String(headers["webhook-id"])]);
    response.end();
  };
  return { models, receivers, outage, accepted };
}

function crashablePostgres(folder: string) {
  const server = postgresIn(folder);
  const pidFile = join(folder, "data", "postmaster.pid");
  return {
    ...server,
    /** `kill -9` of all its processes at once. */
    async kill() {
      if (!existsSync(pidFile)) return;
      const main = Number.parseInt(readFileSync(pidFile, "utf8"), 10);
      signal(main, "SIGSTOP");
      const all = [main, ...childrenOf(main)];
      for (const pid of all) signal(pid, "SIGKILL");
      await until("PostgreSQL is gone", 30, () =>
        server.execute("SELECT").then(
          () => false,
          () => true,
        ),
      );
      for (const lock of [pidFile, join(folder, ".s.PGSQL.5432.lock")]) rmSync(lock, { force: true });
    },
  };
}

/** Everything that one stage needs. Its servers are not started yet. */
export async function createWorld(stage: Stage, dice: Dice) {
  const folder = mkdtempSync(join(tmpdir(), "countersign-chaos-"));
  // PostgreSQL runs as another user.
  chmodSync(folder, 0o755);
  const disk = mountSmallDisk(join(folder, "disk"));
  const services = await startServices(dice);
  const postgres = stage === "embedded" ? null : crashablePostgres(join(folder, "disk", "postgres"));
  await postgres?.start();

  const ports = await Promise.all(Array.from({ length: STAGES[stage] }, freePort));
  const front = stage === "replicas" ? await freePort() : (ports[0] as number);
  const url = `http://127.0.0.1:${front}`;
  const variables: Variables = {
    ...UNATTENDED,
    ...services.models.variables("compatible:scripted"),
    ...(postgres && { DATABASE_URL: postgres.url(), COUNTERSIGN_SECRET: "chaos-".repeat(8) }),
    COUNTERSIGN_URL: url,
    COUNTERSIGN_DATA: join(folder, postgres ? "" : "disk", "data"),
    COUNTERSIGN_REVIEW_TIMEOUT: "2",
    COUNTERSIGN_WEBHOOK_URL: `${services.receivers.url}/hook`,
    COUNTERSIGN_WEBHOOK_SECRET: WEBHOOK_SECRET,
  };
  const replicas = ports.map((port, index) => {
    const own = index > 0 ? { COUNTERSIGN_DATA: join(folder, `data-${index}`) } : {};
    return new Replica({ ...variables, ...own, PORT: String(port) }, join(folder, `server-${index}.log`));
  });
  const proxy = stage === "replicas" ? startProxy(folder, front, replicas) : null;

  return {
    ...services,
    stage,
    dice,
    folder,
    disk,
    postgres,
    url,
    variables,
    replicas,
    anyReplica: () => replicas[dice(replicas.length)] as Replica,
    allHealthy: () => Promise.all(replicas.map((replica) => replica.ready())),
    /** After a failure the logs are kept. */
    async close(keepLogs: boolean) {
      await Promise.all([...replicas.map((replica) => replica.stop("SIGKILL")), proxy?.stop("SIGKILL")]);
      await Promise.all([postgres?.kill(), services.models.close(), services.receivers.close()]);
      disk?.unmount();
      if (!keepLogs) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

export type World = Awaited<ReturnType<typeof createWorld>>;
