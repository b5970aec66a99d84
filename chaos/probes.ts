import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { bearer, KEY, type RestCaller, restCaller } from "@/test/harness/caller";
import { runCommand } from "@/test/harness/processes";
import { sendUntilAnswered } from "./crowd";
import { DROP_LISTENERS } from "./faults";
import { openPage } from "./page";
import { freePort, type Replica, until } from "./processes";
import type { World } from "./world";

// Each of these runs while all else is quiet, since under load a later change would hide a missed one.

const secondsSince = (start: number) => Math.round((Date.now() - start) / 100) / 10;

/** Resolves to the seconds from the server's return (or, among replicas, its end) until the model is asked again. */
export async function reviewCutShort(world: World, how: NodeJS.Signals): Promise<number> {
  const { models, outage, replicas } = world;
  const replica = replicas[0] as Replica;
  const plan = `A plan whose review is cut short ${randomUUID()}`;
  const asked = () => models.calls.filter(({ prompt }) => prompt.includes(plan)).length;
  outage.hangOn = plan;
  const run = await sendUntilAnswered(bearer(replica.url, KEY), "/runs", {
    scope: "plan",
    title: plan,
    plan,
  });
  await until("the review starts", 10, asked);
  const verdict = sendUntilAnswered(bearer(world.url, KEY), `/runs/${run.id}?wait=50`);
  const before = asked();
  await replica.stop(how);
  outage.hangOn = null;
  if (replicas.length === 1) await replica.restart(how);
  const start = Date.now();
  await until(`the review starts again after ${how}`, replicas.length === 1 ? 5 : 25, () => asked() > before);
  const seconds = secondsSince(start);
  assert.equal((await verdict).rounds.length, 1);
  if (replicas.length > 1) await replica.restart(how);
  return seconds;
}

export async function secondServerRefuses({ variables }: World): Promise<void> {
  const { exitCode, stderr } = await runCommand(["serve"], { ...variables, PORT: String(await freePort()) });
  assert.equal(exitCode, 2);
  assert.match(stderr, /Another Countersign server is using/);
}

/** Resolves to the seconds from a decision on one replica until an agent on a second and a page on a third know. */
export async function decisionReachesReplicas(
  world: World,
  person: RestCaller,
  dropNotifications: boolean,
): Promise<number> {
  const [first, second, third] = world.replicas.map(({ url }) => url) as [string, string, string];
  const page = openPage(third, restCaller(third, person.headers));
  try {
    const fields = {
      scope: "plan",
      title: `Across ${randomUUID()}`,
      plan: `A risky plan ${randomUUID()}`,
      max_review_rounds: 1,
    };
    const { id } = await sendUntilAnswered(bearer(first, KEY), "/runs", fields);
    const waiting = sendUntilAnswered(bearer(second, KEY), `/runs/${id}?wait=50`);
    const shown = () => page.items.some(({ run_id }) => run_id === id);
    await until("a page on another replica shows the item", 15, () => page.connected && shown());

    const decider = restCaller(first, person.headers);
    const { revision, version } = await decider.get(`/runs/${id}`);
    if (dropNotifications) await world.postgres?.execute(DROP_LISTENERS);
    await decider.post(`/runs/${id}/decisions`, { decision: "approve", revision, version, reason: "Fine" });
    const start = Date.now();
    assert.equal((await waiting).status, "completed");
    await until("a page on another replica drops the item", 15, () => !shown());
    assert(secondsSince(start) < 15, "an agent on another replica was not woken");
    return secondsSince(start);
  } finally {
    page.close();
  }
}
