import assert from "node:assert/strict";
import { type Agent, HANG } from "./agents/agent";
import { copilot } from "./agents/copilot";
import { COPILOT_SCENES } from "./copilot-scenes";
import { compacted, handedOver, resumed } from "./later-scenes";
import type { Rig } from "./rig";
import { BROKEN_CART, judge, OBJECTION, OPEN_AUTH, SOUND_CART, TEST_NAME } from "./shop";
import {
  acceptPlan,
  askForPlan,
  assertHolds,
  assertQuiet,
  assertSigned,
  finishTurn,
  presentPlan,
  reachDialog,
  turnEnds,
} from "./steps";
import { nested, subAgents } from "./sub-agent-scenes";

async function sentBack({ author, terminal }: Rig, attempt: number, why: string) {
  await terminal.until(new RegExp(`Sent back, attempt ${attempt} of 3`));
  const sent = await author.nextCall();
  await terminal.save(`sent-back-${attempt}`);
  assertHolds(sent, why, "What the agent's model got");
}

async function story(rig: Rig) {
  const { agent, author, write, promptsOf } = rig;
  await acceptPlan(rig);

  await author.play(write("src/cart.js", BROKEN_CART), "Done, the tests pass.");
  await sentBack(rig, 1, TEST_NAME);
  assert.equal(promptsOf("validator").length, 0, "A failed check needs no model.");

  await author.play(write("src/cart.js", SOUND_CART), write("src/auth.js", OPEN_AUTH), "Fixed the total.");
  await sentBack(rig, 2, OBJECTION);

  await finishTurn(
    rig,
    "signed",
    agent.shell("git diff src/auth.js | git apply --reverse"),
    "I put src/auth.js back.",
  );
  assert.notEqual(rig.read("src/auth.js"), OPEN_AUTH);
  await assertSigned(rig);
  assert.deepEqual([promptsOf("checklist").length, promptsOf("validator").length], [1, 2]);
  assert.match(
    await rig.doctor(),
    /Installed, for plans and the work/,
    "Doctor must agree that the hooks run.",
  );
}

async function clearContext(rig: Rig) {
  await acceptPlan(rig, rig.agent.dialog.clearContext);
  await finishTurn(rig, "signed", rig.write("src/cart.js", SOUND_CART), "Done.");
  await assertSigned(rig);
}

async function noPlan(rig: Rig) {
  await rig.terminal.type("Add a discount, with no plan");
  await finishTurn(rig, "done", rig.write("src/cart.js", SOUND_CART), "Done.");
  assert.equal(rig.read("src/cart.js"), SOUND_CART);
  assert.deepEqual((await rig.admin.get("/runs")).items, []);
  assert.ok(!(await rig.terminal.shows(/Countersign:/)), "Countersign spoke.");
  await assertQuiet(rig);
}

async function question(rig: Rig) {
  await askForPlan(rig);
  await rig.author.play(rig.agent.ask("Who gets the discount?", ["Everyone", "Returning customers"]));
  await (rig.agent.answerSecond?.(rig.terminal) ?? rig.terminal.choose("Returning customers"));
  await presentPlan(rig);
  assertHolds(rig.promptsOf("reviewer")[0], "Returning customers", "The reviewer's prompt");
  await assertQuiet(rig);
}

async function userAsks(rig: Rig) {
  await rig.terminal.type("What does total return for an empty cart?");
  await finishTurn(rig, "answered", "It returns 0.");
}

async function declined(rig: Rig) {
  const { agent, terminal } = rig;
  await reachDialog(rig);
  if (agent.dialog.feedback) {
    await terminal.moveTo(agent.dialog.no);
    await terminal.type("Not now, leave it for later");
    await finishTurn(rig, "declined", "I will leave it.");
  } else {
    await terminal.choose(agent.dialog.no);
    await turnEnds(rig, "declined");
  }
  await userAsks(rig);
  await assertQuiet(rig);
}

async function escaped(rig: Rig) {
  await reachDialog(rig);
  await rig.terminal.press("Escape");
  await turnEnds(rig, "escaped");
  await userAsks(rig);
  await assertQuiet(rig);
}

async function paused(rig: Rig) {
  await acceptPlan(rig);
  const message = "I have made a start.\n\nCountersign-Pause: should the discount be rounded?";
  await finishTurn(rig, "pause", rig.write("src/cart.js", BROKEN_CART), message);
  await rig.terminal.until(/paused/i);
  await userAsks(rig);
  await assertQuiet(rig, { accepted: true });
}

async function interrupted(rig: Rig) {
  await acceptPlan(rig);
  await rig.author.play(rig.write("src/cart.js", BROKEN_CART), HANG);
  await rig.terminal.until(rig.agent.busy);
  await rig.terminal.press(rig.agent.interruptKey ?? "Escape");
  await turnEnds(rig, "interrupted");
  assert.equal(rig.read("src/cart.js"), BROKEN_CART);
  await assertQuiet(rig, { accepted: true });
}

async function escalated(rig: Rig) {
  const { admin, author, judges, terminal, write } = rig;
  async function decide(outcome: string, reason: string) {
    const [{ id, root_trace_id }] = (await admin.get("/runs")).items;
    const { attempt } = (await admin.get(`/runs/${id}/work`)).attempts.at(-1);
    await admin.post(`/traces/${root_trace_id}/validation`, { attempt, outcome, reason });
  }
  await acceptPlan(rig);
  await finishTurn(
    rig,
    "parked",
    write("src/cart.js", BROKEN_CART),
    "Countersign-Escalate: the test is wrong.",
  );
  await terminal.until(/Not signed\. A person must decide\. The agent escalated: the test is wrong/);

  await decide("failed", "The test is right: give the discount a default.");
  await terminal.type("Go on");
  assertHolds(await author.nextCall(), "give the discount a default", "What the agent's model got");
  judges.script(async (call) => {
    await terminal.until(/waiting for a second signature|Executing Hook/);
    await terminal.save("waiting");
    return judge(call);
  });
  await finishTurn(rig, "needs-a-person", write("src/cart.js", SOUND_CART), "Fixed.");
  await terminal.until(/The validator passed the work, and a person has refused/);

  await decide("passed", "That is it.");
  await userAsks(rig);
  await assertSigned(rig);
}

export const scenesFor = (agent: Agent): Record<string, (rig: Rig) => Promise<void>> => ({
  story,
  ...(agent.dialog.clearContext && { "clear-context": clearContext }),
  "no-plan": noPlan,
  question,
  declined,
  escaped,
  paused,
  interrupted,
  escalated,
  resumed,
  ...(agent.compacted && { compacted }),
  ...(agent.callTool && { "handed-over": handedOver }),
  "sub-agents": subAgents,
  ...(agent.background && { nested }),
  ...(agent === copilot && COPILOT_SCENES),
});
