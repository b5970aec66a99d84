// What only Copilot CLI has: autopilot, a third answer at its dialog, a hook's lines while it waits, and others' hooks.
import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Rig } from "./rig";
import { BROKEN_CART, judge, PLAN, REQUEST, SOUND_CART, TEST_NAME } from "./shop";
import {
  acceptPlan,
  askForPlan,
  assertHolds,
  assertQuiet,
  assertSigned,
  finishTurn,
  turnEnds,
} from "./steps";

const complete = (summary: string) => ({ tool: "task_complete", input: { summary } });
const presentAgain = ({ agent }: Rig) => agent.present(PLAN).at(-1);

async function onlyRun({ admin }: Rig) {
  const { items } = await admin.get("/runs");
  assert.equal(items.length, 1);
  return admin.get(`/runs/${items[0].id}`);
}

async function decide(rig: Rig, decision: string, fields: object) {
  const { id, revision, version } = await onlyRun(rig);
  await rig.admin.post(`/runs/${id}/decisions`, { decision, revision, version, ...fields });
}

async function autopilot(rig: Rig) {
  const { author, terminal, write, promptsOf } = rig;
  await acceptPlan(rig, "Accept plan and continue in Autopilot");
  const pause = "Countersign-Pause: should __init__.py round 2*3*4?";
  await finishTurn(rig, "pause", write("src/cart.js", BROKEN_CART), pause, complete("I have a question."));
  await terminal.until(/Paused.* __init__\.py round 2\*3\*4/);
  await assertQuiet(rig, { accepted: true });

  await terminal.type("Do not round");
  await author.play(write("src/round.js", "export {};\n"), complete("Done."));
  assertHolds(await author.nextCall(), TEST_NAME, "What the agent's model got");
  await terminal.until(/Sent back, attempt 1 of 3/);
  await terminal.save("sent-back");
  await finishTurn(rig, "signed", write("src/cart.js", SOUND_CART), complete("The discount is in."));
  await assertSigned(rig);
  assertHolds(promptsOf("validator")[0], "The discount is in.", "The validator's prompt");
  const { request, directions, author: named } = await onlyRun(rig);
  assert.deepEqual(
    [request, directions.map(({ text }) => text), named.family],
    [REQUEST, ["Do not round"], "anthropic"],
  );
}

async function acceptedForLater(rig: Rig) {
  await acceptPlan(rig, "Exit to Interactive");
  await finishTurn(rig, "waits", "I will wait for you.");
  await rig.terminal.type("Now do it");
  await finishTurn(rig, "signed", rig.write("src/cart.js", SOUND_CART), "Done.");
  await assertSigned(rig);
}

async function waitForPerson(rig: Rig) {
  await rig.configure({ policy: "person" });
  await askForPlan(rig);
  await rig.author.play(rig.agent.present(PLAN));
  await rig.terminal.until(/Waiting for a person.*Decide at http/);
  await rig.terminal.save("waiting");
}

async function personEdits(rig: Rig) {
  const { agent, author, terminal } = rig;
  await waitForPerson(rig);
  const plan = `${PLAN}${"- Mind the details.\n".repeat(70)}- Cap it at fifty.\n`;
  await decide(rig, "approve", { plan, reason: "Tell support." });
  await terminal.until(/Cap it at fifty.*Approved by/);
  await terminal.save("approved");
  await terminal.choose(agent.dialog.yes);
  for (const part of ["Tell support.", "Cap it at fifty."])
    assertHolds(await author.nextCall(), part, "What the agent's model got");
}

async function stopsWaiting(rig: Rig) {
  const { agent, author, terminal } = rig;
  await waitForPerson(rig);
  await terminal.press("C-c");
  await terminal.until(/you stopped the wait/);
  await turnEnds(rig, "stopped");
  await terminal.type("Present it again");
  await author.play(presentAgain(rig));
  await terminal.until(/Plan Ready for Review.*NOT APPROVED/);
  await terminal.save("not-approved");
  await terminal.choose(agent.dialog.yes);
  await finishTurn(rig, "not-signed", rig.write("src/cart.js", SOUND_CART), "Done.");
  await terminal.until(/under a plan that was not approved\. They are not signed/);
}

async function stopsValidation(rig: Rig) {
  const { author, judges, terminal } = rig;
  await acceptPlan(rig);
  judges.script(async (call) => {
    await terminal.until(/You stopped the wait/);
    return judge(call);
  });
  await author.play(rig.write("src/cart.js", SOUND_CART), "Done.");
  await terminal.until(/Done\..*waiting for a second signature/);
  await terminal.press("C-c");
  await terminal.until(/Not signed\. You stopped the wait/);
  await turnEnds(rig, "stopped");
  await terminal.type("Finish it");
  await finishTurn(rig, "signed", "Countersign-Done: nothing is left.");
  await assertSigned(rig);
}

/** With nobody asked at any dialog, a plan that a person rejected still gets no further. */
async function insists(rig: Rig) {
  const { agent, author, terminal } = rig;
  await rig.setUp("--auto");
  await rig.configure({ policy: "person" });
  await rig.reopen(`${agent.command} --plan --mode autopilot -i '${REQUEST}'`);
  await author.play(agent.present(PLAN));
  await terminal.until(/Waiting for a person/);
  await decide(rig, "reject", { reason: "Not this quarter." });
  assertHolds(await author.nextCall(), "Not this quarter.", "What the agent's model got");
  await terminal.save("rejected");
  await author.play(presentAgain(rig), presentAgain(rig), presentAgain(rig));
  await terminal.until(/keeps presenting this plan/);
  await terminal.save("held");
}

async function unattended(rig: Rig) {
  const { agent, author, terminal, write } = rig;
  await rig.setUp("--auto");
  await rig.reopen(`${agent.command} --plan --mode autopilot -p '${REQUEST}'`);
  await author.play(agent.present(PLAN), write("src/cart.js", BROKEN_CART), complete("Done."));
  await author.play(write("src/cart.js", SOUND_CART), complete("Fixed."));
  await terminal.until(/Sent back.*Signed by.*Resume copilot/);
  await terminal.save("signed");
  assert.equal((await onlyRun(rig)).status, "completed");
}

/** Claude Code's hooks, copied into the project, run beside Copilot CLI's own. */
async function claudesHooks(rig: Rig) {
  const { agent, home, terminal } = rig;
  await rig.setUp("--gate", "all", "--agents", "claude,copilot");
  cpSync(join(home, ".claude"), join(home, "shop/.claude"), { recursive: true });
  await rig.reopen(agent.command);
  await agent.ready(terminal);
  await terminal.type(REQUEST);
  await finishTurn(rig, "signed", rig.write("src/cart.js", SOUND_CART), "Done.");
  await terminal.until(/Signed by/);
  assert.deepEqual([(await onlyRun(rig)).author.name, rig.checksRun()], ["Copilot CLI", 1]);
}

async function moved(rig: Rig) {
  const { agent, author, home, terminal } = rig;
  const hooks = join(home, ".copilot/hooks/countersign.json");
  writeFileSync(hooks, readFileSync(hooks, "utf8").replaceAll("/bin/with-node", "/gone/with-node"));
  await rig.reopen(agent.command);
  await agent.ready(terminal);
  await terminal.type("Add a discount, with no plan");
  await finishTurn(rig, "warned", rig.write("src/cart.js", SOUND_CART), "Done.");
  await terminal.until(/work is not signed\. Its hook cannot run/);
  assert.equal(rig.read("src/cart.js"), SOUND_CART);
  await askForPlan(rig);
  await author.play(agent.present(PLAN));
  await terminal.until(/plans are not reviewed\. Its hook cannot run/);
  await finishTurn(rig, "denied", "I cannot present it.");
}

export const COPILOT_SCENES = {
  autopilot,
  "accepted-for-later": acceptedForLater,
  "person-edits": personEdits,
  "stops-waiting": stopsWaiting,
  "stops-validation": stopsValidation,
  insists,
  unattended,
  "claudes-hooks": claudesHooks,
  moved,
};
