import assert from "node:assert";
import type { Rig } from "./rig";
import { OBJECTION, OPEN_AUTH, SOUND_CART } from "./shop";
import { acceptPlan, assertHolds, assertSigned, finishTurn, turnEnds } from "./steps";
import { waitFor } from "./terminal";

const READ = "Find out who calls total.";
const WRITE = "Write the discount into the cart.";

async function assertTree({ admin }: Rig, expected: string[]) {
  const [{ id }] = (await admin.get("/runs")).items;
  const rows = async () =>
    (await admin.get(`/runs/${id}/traces`)).items.slice(1).map(({ depth, status }) => `${depth} ${status}`);
  await waitFor(`the tree ${expected}`, async () => String(await rows()) === String(expected)).catch(
    async () => assert.deepEqual(await rows(), expected),
  );
}

const lastWord = ({ agent }: Rig, message: string) => agent.handBack?.(message) ?? message;

/** One reads and is recorded. Another breaks the plan, is sent back, and puts it right. */
export async function subAgents(rig: Rig) {
  const { agent, author, terminal, write, promptsOf } = rig;
  await acceptPlan(rig);
  const [reader, writer] = [author.subAgent(READ), author.subAgent(WRITE)];

  await author.play(agent.delegate(READ));
  await reader.nextCall();
  await assertTree(rig, ["1 running"]);
  if (agent.background) await author.nextCall();
  await reader.play(lastWord(rig, "Only the test calls it."));
  await assertTree(rig, ["1 recorded"]);

  await author.play(agent.delegate(WRITE));
  await writer.play(
    write("src/cart.js", SOUND_CART),
    write("src/auth.js", OPEN_AUTH),
    lastWord(rig, "Done."),
  );
  assertHolds(await writer.nextCall(), OBJECTION, "What the sub-agent's model got");
  assertHolds(promptsOf("validator")[0], WRITE, "The validator's prompt");
  await terminal.save("sent-back");

  // The main agent ends its turn first, where it can.
  if (agent.background) await author.play("The sub-agent is at it.");
  await writer.play(
    agent.shell("git diff src/auth.js | git apply --reverse"),
    lastWord(rig, "I put it back."),
  );
  await assertTree(rig, ["1 recorded", "1 accepted"]);
  if (agent.background === "waited") await turnEnds(rig, "signed");
  else await finishTurn(rig, "signed", "All done.");
  await assertSigned(rig);
  assert.deepEqual([promptsOf("validator").length, rig.checksRun()], [3, 1]);
}

/** A sub-agent's own sub-agent will not put its change right, and its parent is told. */
export async function nested(rig: Rig) {
  const { agent, author, terminal, write } = rig;
  await acceptPlan(rig);
  const outerBrief = "Organise the discount.";
  const [outer, inner] = [author.subAgent(outerBrief), author.subAgent(WRITE)];

  await author.play(agent.delegate(outerBrief));
  await outer.play(agent.delegate(WRITE));
  await inner.play(write("src/auth.js", OPEN_AUTH), "Done.", "I will not change it.");
  await assertTree(rig, ["1 running", "2 failed"]);
  await outer.play("All is done.");
  assertHolds(await outer.nextCall(), "is not accepted", "What the parent's model got");
  await terminal.save("parent-told");
  await author.play("The sub-agents are at it.");
  await outer.play(
    agent.shell("git diff src/auth.js | git apply --reverse"),
    write("src/cart.js", SOUND_CART),
    "Done.",
  );
  await assertTree(rig, ["1 accepted", "2 failed"]);
  if (agent.background === "waited") await turnEnds(rig, "signed");
  else await finishTurn(rig, "signed", "All done.");
  await assertSigned(rig);
}
