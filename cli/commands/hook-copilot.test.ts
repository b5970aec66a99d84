import { readFileSync, rmSync } from "node:fs";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { type Gate, riskyPlan, safePlan, startGate } from "@/test/command";
import { startConversation } from "@/test/conversation";
import { startSession, startShop } from "@/test/work-session";

// Where Copilot CLI differs from the other agents.

let gate: Gate;
beforeAll(async () => {
  gate = await startGate();
});
beforeEach(() => gate.server.configure({}));
afterAll(() => gate.stop());

const BROKEN = { COUNTERSIGN_KEY: "wrong" };

/** Starts the hook, and resolves once it has said that it waits for a person. */
async function waitForPerson(chat: ReturnType<typeof startConversation>) {
  await gate.server.configure({ policy: "person" });
  const hook = chat.start(chat.eventFor(safePlan(chat.title)));
  let shown = "";
  hook.stdout.on("data", (chunk) => {
    shown += chunk;
  });
  await expect.poll(() => shown, { timeout: 20_000 }).toMatch(/Waiting for a person.*Decide at.*Ctrl\+C/);
  return { ended: hook };
}

test("a refusal is denied, and an approval's dialog shows what was reviewed in place of the summary", async () => {
  const chat = startConversation(gate, "copilot");
  expect(await chat.present(riskyPlan(chat.title))).toMatchObject({
    decision: "deny",
    toModel: expect.stringContaining("No way back"),
  });
  const { decision, output } = await chat.present(safePlan(chat.title));
  expect([decision, output.modifiedArgs]).toEqual([
    "none",
    { recommendedAction: "autopilot", summary: expect.stringMatching(/^# Plan.*the column.*Approved by/s) },
  ]);
  expect(await gate.find(chat.title)).toMatchObject({ revision: 2, author: { family: "anthropic" } });
});

test("with no plan's file the summary is the plan, and its model's own family does not review it", async () => {
  const chat = startConversation(gate, "copilot");
  chat.log.model = "llama-4";
  const event = { ...chat.eventFor(""), tool_input: { summary: safePlan(chat.title) } };
  rmSync(chat.file);
  const { output } = await chat.send(event, ["--timeout", "1"]);
  expect(output.modifiedArgs.summary).toMatch(/the column.*not reviewed.*own family.*NOT APPROVED/s);
});

test("a plan whose file is written in the same message is asked for again", async () => {
  const chat = startConversation(gate, "copilot");
  const event = chat.eventFor(safePlan(chat.title));
  chat.log.says("", { name: "edit" }, { name: "exit_plan_mode" });
  expect((await chat.send(event)).toModel).toContain("with no other call beside it");
  expect(await gate.find(chat.title)).toBeUndefined();
});

test("one call announces the wait for a person, and gets their text", async () => {
  const chat = startConversation(gate, "copilot");
  const { ended } = await waitForPerson(chat);
  await gate.decide(chat.title, "approve", { plan: "# Narrower\n", reason: "Tell support." });
  expect((await ended).stdout).toMatch(/"summary":"# Narrower.*Approved by/);
  expect(readFileSync(chat.file, "utf8")).toBe("# Narrower\n");
  const tool_result = { text_result_for_llm: "Plan approved!" };
  const after = { ...chat.common, hook_event_name: "PostToolUse", tool_name: "exit_plan_mode", tool_result };
  expect((await chat.send(after)).toModel).toMatch(/Tell support.*Narrower/s);
});

test("Ctrl+C, which reaches the hook only through the transcript, ends the wait; asked again, it warns", async () => {
  const chat = startConversation(gate, "copilot");
  chat.log.add("abort");
  const { ended } = await waitForPerson(chat);
  chat.log.add("abort");
  expect((await ended).stdout).toMatch(/you stopped the wait.*"deny"/s);
  expect((await chat.present(safePlan(chat.title))).output.modifiedArgs.summary).toContain("NOT APPROVED");
});

test("with --auto, a model that keeps presenting an unreviewed plan is held by a question", async () => {
  const chat = startConversation(gate, "copilot");
  const present = () => chat.present(safePlan(chat.title), ["--auto"], BROKEN);
  const answers = [await present(), await present(), await present()];
  expect(answers.map(({ decision }) => decision)).toEqual(["deny", "deny", "ask"]);
  expect(answers[2].output.modifiedArgs.summary).toContain("NOT APPROVED");
});

test("task_complete is judged before it runs, unless it comes with other calls, and only once", async () => {
  const shop = await startShop(gate);
  const { chat, begin, send } = startSession(gate, shop, "copilot");
  await begin();
  function complete(toolCallId: string, summary: string, ...others: object[]) {
    chat.log.says("", ...others, { name: "task_complete", toolCallId, arguments: { summary } });
    return send({ ...chat.common, hook_event_name: "PreToolUse", tool_name: "task_complete" });
  }
  shop.write("broken");
  expect((await complete("1", "Done.", { name: "edit" })).output).toBeUndefined();
  expect(await complete("2", "Done.")).toMatchObject({
    output: { permissionDecision: "deny" },
    shown: expect.stringContaining("Sent back, attempt 1"),
  });
  expect((await complete("3", "Countersign-Pause: why?")).shown).toContain("Paused");
  expect((await send({ ...chat.common, hook_event_name: "Stop" })).output).toBeUndefined();
});

test("a plan that is accepted for later is not pushed, and the validator does not judge what its own family took over", async () => {
  const shop = await startShop(gate);
  const session = startSession(gate, shop, "copilot");
  await session.present();
  await session.accept(session.plan, "Plan approved! Interactive mode without automatic execution.");
  expect(await session.stop("I will wait.")).toMatchObject({
    sentBack: false,
    shown: expect.stringContaining("Paused"),
  });
  session.chat.log.model = "llama-4";
  shop.write("sound");
  expect((await session.stop()).shown).not.toContain("Signed by");
  expect((await session.work()).run).toMatchObject({
    author: { family: expect.stringContaining("meta") },
    waiting_on: "person",
  });
});
