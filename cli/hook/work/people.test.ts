import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { type Gate, judgeAtGate, startGate } from "@/test/command";
import { judge, type Shop, startSession, startShop } from "@/test/work-session";

let gate: Gate;
let shop: Shop;
beforeAll(async () => {
  gate = await startGate();
  gate.models.script(judgeAtGate);
});
afterAll(() => gate.stop());
beforeEach(async () => {
  shop = await startShop(gate);
});

const COMMENT = { path: "app.js", line: 1, text: "This needs a guard." };
const revoke = ({ id, signature }) =>
  gate.server.admin.post(`/runs/${id}/revocation`, {
    attempt: signature.attempt,
    reason: "Too hasty.",
    comments: [COMMENT],
  });
const filesOf = async ({ id, attempts }) =>
  (await gate.server.admin.get(`/runs/${id}/evidence/${attempts.at(-1).attempt}`)).observed.files.map(
    ({ path }) => path,
  );

async function signed(flags?: string[]) {
  const session = startSession(gate, shop, "claude", flags);
  await session.begin();
  shop.write("sound");
  shop.write("sound", "other.js");
  expect((await session.stop()).shown).toContain("Signed by");
  return session;
}

test.each(["work", "all"])(
  "in mode %s a revocation reaches the agent at a later turn, and the whole change is signed again",
  async (mode) => {
    const session = await signed(["--gate", mode]);
    await session.say("Thanks.");
    await session.stop("You are welcome.");
    await revoke(await session.work());

    const told = await session.say("Anything else?");
    expect(told.shown).toContain("revoked the signature: Too hasty.");
    expect(told.toModel).toMatch(/app\.js:1.*> sound.*This needs a guard/s);
    shop.write("guarded");
    expect((await session.stop()).shown).toContain("a person has refused this work before");
    expect(await filesOf(await session.work())).toEqual(["app.js", "other.js"]);
    await judge(gate, await session.work(), "passed");
    expect((await session.say("And now?")).shown).toContain("Signed by");
    expect((await shop.run(["finish"])).exitCode).toBe(0);
  },
);

test("revoked work is unsigned for `finish` and for the next run, which a person signs", async () => {
  await revoke(await (await signed()).work());
  const finished = await shop.run(["finish"]);
  expect([finished.exitCode, finished.stdout]).toEqual([1, expect.stringContaining("This needs a guard.")]);

  const next = startSession(gate, shop, "claude");
  await next.begin("Now the rest.");
  shop.write("sound", "third.js");
  expect((await next.stop()).shown).toContain("a person has refused this work before");
  expect(await filesOf(await next.work())).toEqual(["app.js", "other.js", "third.js"]);
});

test("a waived item reaches the agent, earns the same change a new verdict, and stands beside the signature", async () => {
  const session = startSession(gate, shop, "claude");
  await session.begin();
  shop.write("flawed");
  await session.stop();
  await session.stop("Countersign-Pause: may I?");
  const { id, waivable_items } = await session.work();
  await gate.server.admin.post(`/runs/${id}/item-waivers`, {
    attempt: 1,
    text: waivable_items[0],
    reason: "It is needed.",
  });

  expect((await session.say("Go on.")).toModel).toMatch(/waived “Nothing is changed.*It is needed/s);
  shop.write("sound");
  expect((await session.stop()).shown).toMatch(/Signed by.*Waived by .*: Nothing is changed/s);
  expect(shop.validations().at(-1)).toMatch(/It is needed.*unless the change breaks it beyond/);
});

test("work that is revoked while the next is built is named beside that one's signature, which is then not enough", async () => {
  const first = await signed();
  const next = startSession(gate, shop, "claude");
  await next.begin("Now the rest.");
  const work = await first.work();
  await revoke(work);
  shop.write("sound", "third.js");
  expect((await next.stop()).shown).toMatch(
    /Signed by.*1 changed file.*NOT signed, since a person revoked.*app.js, other.js/s,
  );
  await gate.server.admin.post(`/traces/${work.run.root_trace_id}/stop`, { reason: "Left." });
  expect((await shop.run(["finish"])).exitCode).toBe(1);
});
