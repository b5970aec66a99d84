// Work that goes on in another context, or another process, than the one that planned it.
import assert from "node:assert/strict";
import { COMMAND } from "../harness/processes";
import { report } from "../work";
import type { Rig } from "./rig";
import { BROKEN_CART, PLAN, REQUEST, SOUND_CART, TEST_NAME } from "./shop";
import { acceptPlan, assertHolds, assertSigned, finishTurn } from "./steps";

const DIRECTION = "Go on, and do not round";

async function makeAStart(rig: Rig) {
  await acceptPlan(rig);
  const message = "Countersign-Pause: should the discount be rounded?";
  await finishTurn(rig, "pause", rig.write("src/discount.js", "export const MOST = 50;\n"), message);
}

async function goOn(rig: Rig) {
  await rig.terminal.type(DIRECTION);
  assertHolds(await rig.author.nextCall(), "Countersign-Escalate", "What the agent's model got");
  await finishTurn(rig, "signed", rig.write("src/cart.js", SOUND_CART), "Done.");
  await assertSigned(rig);
  for (const part of [DIRECTION, "+export const MOST", `+${SOUND_CART}`])
    assertHolds(rig.promptsOf("validator")[0], part, "The validator's prompt");
}

export async function resumed(rig: Rig) {
  await makeAStart(rig);
  await rig.reopen(rig.agent.resume);
  await rig.terminal.until(/should the discount be rounded/);
  await goOn(rig);
}

export async function compacted(rig: Rig) {
  const { agent, author, terminal } = rig;
  await makeAStart(rig);
  await terminal.type("/compact");
  await author.play("<summary>A discount is being added.</summary>");
  await terminal.until(agent.compacted);
  await terminal.save("compacted");
  await goOn(rig);
}

/** `countersign work`: the agent reports over MCP, and the command collects the evidence. */
export async function handedOver(rig: Rig) {
  const { admin, agent, author, terminal, write } = rig;
  const { id } = await admin.post("/runs", { scope: "full", request: REQUEST, plan: PLAN, wait: 30 });
  const reports = (attempt: number) => [
    agent.callTool("submit_task_report", { attempt, report: report() }),
    agent.callTool("wait", {}),
  ];
  await rig.reopen(`node ${COMMAND} work ${id} --agent ${agent.command.split(" ")[0]}`);

  await author.play(write("src/cart.js", BROKEN_CART), reports(1));
  assertHolds(await author.nextCall(), TEST_NAME, "What the agent's model got");
  await finishTurn(rig, "reported", write("src/cart.js", SOUND_CART), reports(2), "Done.");
  await terminal.type("/exit");
  await assertSigned(rig);
  await terminal.save("signed");
  assert.equal(rig.checksRun(), 2);
}
