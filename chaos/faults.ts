import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { runCommand } from "@/test/harness/processes";
import { childrenOf, signal, until } from "./processes";
import type { World } from "./world";

/** `run` resolves once the cause is gone. Nothing helps the servers to recover. */
export type Fault = {
  name: string;
  kills: boolean;
  applies?(world: World): unknown;
  run(world: World): Promise<unknown>;
};

export const DROP_LISTENERS =
  "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE query LIKE 'LISTEN%'";
export const backupFile = ({ folder }: World) => join(folder, "under-load.backup");

async function killDatabase(world: World) {
  const { postgres, replicas, dice } = world;
  if (!postgres) {
    for (const engine of replicas.flatMap(({ pid }) => childrenOf(pid))) signal(engine, "SIGKILL");
    return;
  }
  await postgres.kill();
  await until("health fails with the database", 10, async () => (await world.anyReplica().health()) === 503);
  await sleep(dice(500));
  await postgres.start();
}

export const FAULTS: Fault[] = [
  { name: "kill -9 of a server", kills: true, run: (world) => world.anyReplica().restart("SIGKILL") },
  { name: "kill -9 of the database", kills: true, run: killDatabase },
  {
    name: "kill -9 of a server, and again as it recovers",
    kills: true,
    async run(world) {
      const replica = world.anyReplica();
      await replica.stop("SIGKILL");
      replica.launch();
      await sleep(500 + world.dice(2000));
      await replica.restart("SIGKILL");
    },
  },
  { name: "SIGTERM", kills: false, run: (world) => world.anyReplica().restart("SIGTERM") },
  {
    name: "PostgreSQL restarted",
    kills: false,
    applies: ({ postgres }) => postgres,
    run: ({ postgres }) => postgres.stop().then(postgres.start),
  },
  {
    name: "notification connections dropped",
    kills: false,
    applies: ({ postgres }) => postgres,
    run: ({ postgres }) => postgres.execute(DROP_LISTENERS),
  },
  {
    name: "a full disk",
    kills: false,
    applies: ({ disk }) => disk,
    async run({ disk, postgres, dice }) {
      disk.fill();
      await sleep(1500 + dice(1500));
      disk.free();
      // PostgreSQL shuts down if it cannot write while it recovers. Its operator would start it again.
      await until("PostgreSQL is back", 60, async () => {
        await postgres?.start();
        return !postgres || postgres.execute("SELECT").catch(() => false);
      });
    },
  },
  {
    name: "models and receivers that hang and flap",
    kills: false,
    async run({ outage }) {
      outage.active = true;
      await sleep(3000);
      outage.active = false;
    },
  },
  {
    name: "a backup under load",
    kills: false,
    applies: ({ stage }) => stage !== "replicas",
    async run(world) {
      const { failed, all } = await runCommand(["backup", backupFile(world), "--replace"], world.variables);
      if (failed) throw new Error(`The backup failed: ${all}`);
    },
  },
];

/** Kills servers during their first start: half of the times at a random moment, and half just as the migration begins. */
export async function killFirstStarts(world: World, times: number): Promise<void> {
  const { replicas, postgres, variables, dice } = world;
  const migrating = async () =>
    postgres
      ? (
          await postgres.execute(
            "SELECT FROM pg_locks WHERE locktype = 'advisory' UNION ALL SELECT FROM pg_tables WHERE schemaname = 'pgboss'",
          )
        ).length > 0
      : existsSync(join(variables.COUNTERSIGN_DATA, "database", "postmaster.pid"));
  for (let time = 0; time < times; time++) {
    for (const replica of replicas) replica.launch();
    const aimed = time >= times / 2;
    if (aimed) await until("the migration starts", 90, migrating);
    await sleep(aimed ? dice(postgres ? 100 : 600) : 500 + dice(postgres ? 1000 : 4000));
    await Promise.all(replicas.map((replica) => replica.stop("SIGKILL")));
  }
}
