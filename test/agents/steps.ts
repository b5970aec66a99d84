// What several scenes do and check.
import assert from "node:assert/strict";
import type { Step } from "./agents/agent";
import type { Rig } from "./rig";
import { MANUAL_ITEM, PLAN, REQUEST } from "./shop";

export function assertHolds(text: string | undefined, part: string, whose: string) {
  assert.ok(text?.includes(part), `${whose} lacks "${part}". It ends:\n${text?.slice(-1500)}`);
}

export async function askForPlan({ agent, terminal }: Rig) {
  await agent.enterPlanMode(terminal);
  await terminal.type(REQUEST);
}

export async function presentPlan({ agent, author, terminal, promptsOf }: Rig) {
  await author.play(agent.present(PLAN));
  await terminal.until(agent.dialog.question);
  await terminal.until(/Approved by/);
  await terminal.save("plan-approved");
  assertHolds(promptsOf("reviewer")[0], REQUEST, "The reviewer's prompt");
}

export async function reachDialog(rig: Rig) {
  await askForPlan(rig);
  await presentPlan(rig);
}

export async function acceptPlan(rig: Rig, option = rig.agent.dialog.yes) {
  await reachDialog(rig);
  await rig.terminal.choose(option);
  await rig.author.nextCall();
  await rig.terminal.save("plan-accepted");
}

/** Waits for the end of the turn, with its hooks. */
export async function turnEnds({ agent, author, terminal }: Rig, stage: string) {
  await terminal.untilGone(agent.busy);
  await terminal.save(stage);
  assert.ok(!author.isCalled(), "The agent was sent back.");
}

/** Plays a turn's last steps. */
export async function finishTurn(rig: Rig, stage: string, ...steps: (Step | Step[])[]) {
  await rig.author.nextCall();
  // A turn that was never seen to run could be taken for one that has ended.
  await rig.terminal.until(rig.agent.busy);
  await rig.author.play(...steps);
  await turnEnds(rig, stage);
}

export async function assertSigned({ terminal, admin }: Rig) {
  await terminal.until(/Signed.*npm test/);
  await terminal.until(new RegExp(`Signed.*Left to you.*${MANUAL_ITEM}`));
  const { items } = await admin.get("/runs");
  assert.deepEqual(
    items.map(({ status }) => status),
    ["completed"],
  );
}

/** No check, verdict or alarm. Only an accepted plan may have its one checklist. */
export async function assertQuiet({ admin, checksRun, promptsOf }: Rig, { accepted = false } = {}) {
  assert.equal(checksRun(), 0, "A check ran.");
  assert.equal(promptsOf("validator").length, 0, "The validator was called.");
  assert.ok(promptsOf("checklist").length <= (accepted ? 1 : 0), "A needless checklist was written.");
  assert.deepEqual((await admin.get("/inbox")).items, []);
}
