import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { AgentName } from "@/cli/hook/agent";
import { type Gate, safePlan, startGate } from "@/test/command";
import { startConversation } from "@/test/conversation";

// What a user at each agent's terminal gets to see. Every plan here waits for a person.

let gate: Gate;
beforeAll(async () => {
  gate = await startGate();
  await gate.server.configure({ policy: "person" });
});
afterAll(() => gate.stop());

const atTerminal = (agent: AgentName) => startConversation(gate, agent, { attended: true });
const BROKEN = { COUNTERSIGN_KEY: "wrong" };

/** Once a hook has noted that it waits, as it does for the case that it is killed. */
async function untilWaiting(runId: string) {
  const threads = join(gate.box.data, "threads");
  const notices = () =>
    readdirSync(threads)
      .filter((name) => name.endsWith(".json"))
      .map((name) => JSON.parse(readFileSync(join(threads, name), "utf8")).notice);
  await expect.poll(notices, { timeout: 20_000 }).toContainEqual({ run: runId, waited: expect.any(String) });
}

// Copilot CLI shows a hook's lines at once, and has tests of its own.
describe.each(["claude", "codex", "gemini"] as const)("%s", (agent) => {
  const [ask, deny] = agent === "codex" ? ["none", "block"] : ["ask", "deny"];

  test("a wait for a person starts with the server's reason and the link; the next call gets the decision", async () => {
    const chat = atTerminal(agent);
    const notice = await chat.present(safePlan(chat.title));
    const run = await gate.find(chat.title);
    expect(notice.decision).toBe(deny);
    for (const words of ["Waiting for a person", run.attention.detail, run.url]) {
      expect(notice.output.systemMessage).toContain(words);
    }

    const waiting = chat.present(safePlan(chat.title));
    await untilWaiting(run.id);
    await gate.decide(chat.title, "approve", {});
    expect((await waiting).output.systemMessage).toContain("Approved by");
    expect(await gate.find(chat.title)).toMatchObject({ id: run.id, revision: 1 });
  });

  test("a user who interrupts the wait and asks again gets to choose, warned", async () => {
    const chat = atTerminal(agent);
    await chat.present(safePlan(chat.title));
    const { id, url } = await gate.find(chat.title);
    const hook = chat.start(chat.eventFor(safePlan(chat.title)));
    await untilWaiting(id);
    hook.kill();
    await hook;

    chat.userSpeaks();
    const { decision, output } = await chat.present(safePlan(chat.title));
    expect([decision, output.systemMessage]).toEqual([ask, expect.stringMatching(`not reviewed.*${url}`)]);
  });

  test("with --auto, a model that keeps presenting an unreviewed plan is halted", async () => {
    const chat = atTerminal(agent);
    const halts = [];
    for (let tried = 0; tried < 3; tried++) {
      chat.userSpeaks();
      halts.push((await chat.present(safePlan(chat.title), ["--auto"], BROKEN)).output.continue === false);
    }
    expect(halts).toEqual([false, false, true]);
  });
});

test.each(["claude", "codex"] as const)(
  "%s shows a denial's reason, so its first line is not sent twice",
  async (agent) => {
    const { output, toModel } = await atTerminal(agent).present(safePlan("Once"), ["--auto"], BROKEN);
    expect([output.systemMessage, toModel]).toEqual([undefined, expect.stringContaining("not reviewed")]);
  },
);

test("gemini: Esc, which reaches the hook only through the transcript, ends the wait", async () => {
  const chat = atTerminal("gemini");
  const cancelled = `${JSON.stringify({ id: "1", type: "info", content: "Request cancelled." })}\n`;
  appendFileSync(chat.transcript, cancelled);
  await chat.present(safePlan(chat.title));
  const waiting = chat.present(safePlan(chat.title));
  await untilWaiting((await gate.find(chat.title)).id);

  appendFileSync(chat.transcript, cancelled);

  expect((await waiting).output.systemMessage).toContain("you stopped the wait");
});

test("claude: the dialog of an unreviewed plan opens on a warning, which is never part of a plan", async () => {
  const chat = atTerminal("claude");
  const plan = `\uFEFF${safePlan(chat.title).replaceAll("\n", "\r\n")}`;
  const event = chat.eventFor(plan);
  await chat.send(event, [], BROKEN);
  const { output } = await chat.send(event, ["--timeout", "0"]);
  const run = await gate.find(chat.title);

  expect(output.hookSpecificOutput).toMatchObject({
    permissionDecision: "ask",
    updatedInput: event.tool_input,
  });
  const [warning, ...rest] = readFileSync(chat.file, "utf8").split("\n\n");
  expect([warning, rest]).toEqual([expect.stringMatching(`NOT APPROVED.*not reviewed.*${run.url}`), [plan]]);

  await gate.decide(chat.title, "approve", {});
  expect((await chat.send(event)).decision).toBe("allow");
  expect(readFileSync(chat.file, "utf8")).toBe(plan);
});

test.each([
  ["no file to warn in", { plan: "# Inline\n" }],
  ["no plan", {}],
])("claude: with %s, the turn halts in place of a silent dialog", async (_, tool_input) => {
  const chat = atTerminal("claude");
  const { output, decision, toModel } = await chat.send({ ...chat.eventFor(""), tool_input }, [], BROKEN);
  expect([decision, toModel]).toEqual(["deny", expect.stringContaining("not reviewed")]);
  expect(output).toMatchObject({ continue: false, stopReason: expect.stringContaining("Shift+Tab") });
});

test("a caller that is no agent's terminal waits at once, and reads the link on standard error", async () => {
  const chat = startConversation(gate, "claude");
  const hook = chat.start(chat.eventFor(safePlan(chat.title)), [], { CLAUDE_CODE_ENTRYPOINT: "sdk-cli" });
  const said = new Promise((resolve) => hook.stderr.once("data", resolve));
  expect(String(await said)).toContain((await gate.find(chat.title)).url);
  await gate.decide(chat.title, "approve", {});
  expect((await hook).stdout).toContain('"allow"');
});

test("claude: on PermissionRequest, a person's note reaches the model before the plan is allowed", async () => {
  const chat = startConversation(gate, "claude");
  const event = { ...chat.eventFor(safePlan(chat.title)), hook_event_name: "PermissionRequest" };
  const waiting = chat.send(event);
  await gate.decide(chat.title, "approve", { reason: "Tell support first." });

  expect((await waiting).output.hookSpecificOutput.decision).toEqual({
    behavior: "deny",
    message: expect.stringMatching(/Approved by.*Tell support first.*again/s),
  });
  expect((await chat.send(event)).output.hookSpecificOutput.decision.behavior).toBe("allow");
});

test.each([
  ["long", `# Narrower\n\n${"Staging only, and nothing else.\n".repeat(400)}`],
  ["marked up", "# Narrower\n\nKeep <b> & its\u2028kin.\n"],
])(
  "codex: a person's %s text goes by file, and the line that names it passes as that text",
  async (_, plan) => {
    const chat = startConversation(gate, "codex");
    const waiting = chat.present(safePlan(chat.title), [], { TMPDIR: gate.box.home });
    const { id } = await gate.decide(chat.title, "approve", { plan });
    const { toModel } = await waiting;
    const line = toModel.split("\n").at(-1);

    expect(toModel.length).toBeLessThan(1000);
    expect(readFileSync(line.slice(line.indexOf("/")), "utf8")).toBe(plan);
    expect((await chat.present(`${line}\n`)).output).toEqual({
      systemMessage: expect.stringMatching(`Approved by.*${id}`),
    });
    const added = await chat.present(`${line}\nThen drop the table.`, ["--timeout", "0"]);
    expect(added.output.systemMessage).toContain("not reviewed");
  },
);

test("claude: a message that the agent will cut starts by saying so", async () => {
  const chat = startConversation(gate, "claude");
  const waiting = chat.present(safePlan(chat.title));
  await gate.decide(chat.title, "approve", { reason: "Mind this. ".repeat(1000) });
  expect((await waiting).toModel).toMatch(/^This message is long.*read the file/);
});
