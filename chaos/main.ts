// `npm run chaos`: agents and people work against the built server while it, its database and its disk fail.
import { setTimeout as sleep } from "node:timers/promises";
import { Command, Option } from "commander";
import { seededDice } from "@/test/dice";
import { signIn } from "@/test/harness/caller";
import { startCrowd } from "./crowd";
import { FAULTS, type Fault, killFirstStarts } from "./faults";
import { assertInvariants, drainJobs } from "./invariants";
import { openPage } from "./page";
import { decisionReachesReplicas, reviewCutShort, secondServerRefuses } from "./probes";
import { until } from "./processes";
import { createWorld, STAGES, type Stage, type World } from "./world";

const LONG_KILLS = 200;

const flags = new Command("npm run chaos --")
  .option("--seed <n>", "fixes the faults, their order and their delays", Number, 1)
  .option("--long", `${LONG_KILLS} kills, in place of each fault once`)
  .option("--minutes <n>", "start no fault after this long, and check what ran", Number, Infinity)
  .addOption(new Option("--only <stages...>").choices(Object.keys(STAGES)).default(Object.keys(STAGES)))
  .parse()
  .opts<{ seed: number; long?: boolean; minutes: number; only: Stage[] }>();

/** Each fault once, in a seeded order. The long form goes on, mostly with kills. */
function schedule(world: World, dice: World["dice"]): Fault[] {
  const possible = FAULTS.filter(({ applies }) => !applies || applies(world));
  const faults = [...possible];
  const killing = possible.filter(({ kills }) => kills);
  while (flags.long && faults.filter(({ kills }) => kills).length < LONG_KILLS / flags.only.length) {
    const pool = dice(3) ? killing : possible;
    faults.push(pool[dice(pool.length)] as Fault);
  }
  return faults
    .map((fault) => ({ fault, place: dice(1e6) }))
    .sort((a, b) => a.place - b.place)
    .map(({ fault }) => fault);
}

async function play(world: World, seed: number, say: (line: string) => void) {
  const firstStarts = flags.long ? 6 : 2;
  await killFirstStarts(world, firstStarts);
  for (const replica of world.replicas) replica.launch();
  await world.allHealthy();
  say(`up after ${firstStarts} kills of the first start`);
  if (!world.disk) say("NOT TRIED: a full disk, since mounting a small one is not permitted here");

  const person = await signIn(world.url);
  const [{ id: project }] = (await person.get("/projects")).items;
  await person.post(`/projects/${project}/settings`, { spot_check_percent: 0 });
  if (world.stage === "embedded") await secondServerRefuses(world);
  if (world.stage === "replicas") {
    say(`a decision reached other replicas in ${await decisionReachesReplicas(world, person, false)} s`);
    say(`with notifications dropped, in ${await decisionReachesReplicas(world, person, true)} s`);
  }
  for (const how of ["SIGKILL", "SIGTERM"] as const) {
    say(`a review cut short by ${how} began again in ${await reviewCutShort(world, how)} s`);
  }

  const page = openPage(world.url, person);
  const crowd = startCrowd(world, person, page);
  // Its own dice, so that the schedule does not depend on how the crowd's calls interleave.
  const dice = seededDice(seed);
  const faults = schedule(world, dice);
  for (const [index, fault] of faults.entries()) {
    if (process.uptime() > flags.minutes * 60) {
      faults.length = index;
      break;
    }
    await sleep(200 + dice(800));
    await fault.run({ ...world, dice, anyReplica: () => world.replicas[dice(world.replicas.length)] });
    await world.allHealthy();
    // Work must be under way again before the next fault.
    const before = crowd.acknowledged.length;
    await until(`work goes on after ${fault.name}`, 60, () => crowd.acknowledged.length >= before + 5);
    say(`${index + 1}/${faults.length} ${fault.name} (${crowd.acknowledged.length} acknowledged)`);
  }

  const stuck = sleep(120_000, null, { ref: false }).then(() =>
    Promise.reject(new Error("An agent never got its answer.")),
  );
  await Promise.race([crowd.finish(), stuck]);
  await drainJobs(world);
  const { runs, alarms, resent } = await assertInvariants(world, crowd.acknowledged, person, page).finally(
    page.close,
  );
  const kills = faults.filter((fault) => fault.kills).length;
  say(
    `HOLDS: ${faults.length} faults (${kills} kills), ${runs} runs, ${crowd.acknowledged.length} acknowledged facts each there once, ${alarms} alarms (${resent} sent again under the same id)`,
  );
}

async function runStage(stage: Stage): Promise<boolean> {
  const seed = flags.seed * 100 + Object.keys(STAGES).indexOf(stage) * 2;
  const say = (line: string) =>
    console.log(`${process.uptime().toFixed(0).padStart(4)} s ${stage.padEnd(8)} ${line}`);
  const world = await createWorld(stage, seededDice(seed + 1));
  const holds = await play(world, seed, say).then(
    () => true,
    (error) => Boolean(say(`FAILED with seed ${flags.seed}; logs are in ${world.folder}\n${error.stack}`)),
  );
  await world.close(!holds);
  return holds;
}

// Leaving through `exit` ends the servers and unmounts the small disks.
for (const name of ["SIGINT", "SIGTERM"]) process.on(name, () => process.exit(1));
// The stages spend much of their time waiting, so they run side by side.
const results = await Promise.all(flags.only.map(runStage));
process.exit(results.every(Boolean) ? 0 : 1);
