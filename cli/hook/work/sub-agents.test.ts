import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { AGENT_NAMES, type AgentName } from "@/cli/hook/agent";
import { type Gate, judgeAtGate, startDeadServer, startGate } from "@/test/command";
import { temporaryFolder } from "@/test/repository";
import { subAgentEvents, toolEvent } from "@/test/sub-agent-events";
import { type Shop, startSession, startShop } from "@/test/work-session";

let gate: Gate;
let shop: Shop;
beforeAll(async () => {
  gate = await startGate();
});
afterAll(() => gate.stop());
beforeEach(async () => {
  gate.models.script(judgeAtGate);
  await gate.server.configure({});
  shop = await startShop(gate);
});

function open(agent: AgentName, flags?: string[]) {
  const session = startSession(gate, shop, agent, flags);
  const { common } = session.chat;
  async function send(...events: (object | undefined)[]) {
    let answer: Awaited<ReturnType<typeof session.send>>;
    for (const event of events) if (event) answer = await session.send({ ...common, ...event });
    return answer;
  }
  const traces = async () =>
    (await gate.server.admin.get(`/runs/${(await session.work()).id}/traces`)).items.slice(1);
  return {
    ...session,
    send,
    traces,
    child: (prompt: string, options = {}) => subAgentEvents(agent, common.session_id, prompt, options),
    tree: async () => (await traces()).map(({ depth, status }) => `${depth} ${status}`),
    async changeOf({ id, run_id, sub_agent }) {
      const path = `/runs/${run_id}/evidence/${sub_agent.changes.at(-1).attempt}?trace_id=${id}`;
      return (await gate.server.admin.get(path)).observed;
    },
  };
}

async function begin(agent: AgentName, flags?: string[]) {
  const session = open(agent, flags);
  await session.begin();
  return session;
}

describe.each(AGENT_NAMES)("%s", (agent) => {
  test("a sub-agent is in the tree at once, is sent back on its own change, and is then accepted", async () => {
    const { send, child, tree, traces, changeOf, stop } = await begin(agent);
    shop.write("mine", "main.js");
    const one = child("Write the part.");
    await send(one.launch, one.start, one.edit("app.js"));
    expect(await tree()).toEqual(["1 running"]);

    shop.write("flawed");
    const first = await send(one.stop());
    expect([first.sentBack, first.toModel]).toEqual([
      true,
      expect.stringContaining("Not met: What the brief asks for"),
    ]);
    shop.write("sound");
    expect((await send(one.stop("Fixed."), one.comeBack())).output).toBeUndefined();

    const [trace] = await traces();
    expect(trace).toMatchObject({ status: "accepted", attempt: 2 });
    expect((await changeOf(trace)).files.map(({ path }) => path)).toEqual(["app.js"]);
    expect([shop.validations().length, shop.checksRun()]).toEqual([2, 0]);
    expect(shop.validations()[1]).toMatch(/Write the part\..*"summary":"Fixed\."/s);
    expect((await stop()).shown).toMatch(/Signed by .*2 changed files/s);
  });

  // The rest is shared logic, which Copilot CLI meets in its scenes of `check:agents`.
  if (agent === "copilot") return;

  test("one that only read is recorded, and one that vanished is closed", async () => {
    const { send, child, tree, stop } = await begin(agent, ["--gate", "work", "--timeout", "16"]);
    const [reader, gone] = [child("Look around."), child("Never come back.")];
    await send(
      reader.launch,
      reader.start,
      reader.stop("It is in app.js."),
      reader.comeBack(),
      gone.launch,
      gone.start,
    );
    shop.write("sound");
    expect((await stop()).shown).toContain("Signed by");
    expect([await tree(), shop.validations().length]).toEqual([["1 recorded", "1 failed"], 1]);
  });

  test("at the bound it is let go, and its parent is told once", async () => {
    await gate.server.configure({ max_child_revisions: 1 });
    const { send, child, tree, stop } = await begin(agent);
    const one = child("Write the part.");
    await send(one.launch, one.start, one.edit("app.js"));
    const answers = [];
    for (const word of ["flawed", "flawed(); again"]) {
      shop.write(word);
      answers.push((await send(one.stop())).sentBack);
    }
    expect([answers, await tree()]).toEqual([[true, false], ["1 failed"]]);
    expect((await send(one.comeBack())).toModel).toMatch(/is not accepted.*still in the files/s);
    shop.write("sound");
    expect((await stop()).shown).toContain("Signed by");
    expect((await gate.server.admin.get("/inbox")).items).toEqual([]);
  });
});

test("a parent that has not heard is sent back to hear, which is no attempt", async () => {
  const { send, child, stop, work, tree } = await begin("claude");
  const one = child("Write the part.");
  await send(one.launch, one.start, one.edit("app.js"));
  shop.write("flawed");
  await send(one.stop());
  expect((await send(one.stop())).sentBack).toBe(false);
  expect((await stop()).toModel).toMatch(/is not accepted.*no attempt/s);
  expect([(await work()).attempts, await tree(), shop.validations().length]).toEqual([[], ["1 failed"], 1]);
});

test("sub-agents side by side and nested are each judged on their own files", async () => {
  const { send, child, traces, changeOf, stop } = await begin("claude");
  const [outer, beside] = [child("Outer."), child("Beside.")];
  const inner = child("Inner.", { by: outer.id });
  const launch = (one) => [one.launch, one.comeBack("async_launched"), one.start];
  await send(...launch(outer), ...launch(beside), ...launch(inner));
  await send(inner.edit("inner.js"), beside.edit(), toolEvent("claude", "main.js"));
  for (const name of ["inner.js", "beside.js", "main.js"]) shop.write("sound", name);
  await send(outer.stop("Waiting."), beside.stop(), inner.stop(), outer.start, outer.stop());

  const found = await Promise.all(
    (await traces()).map(async (trace) => [
      trace.title,
      trace.depth,
      trace.status,
      trace.attempt,
      (await changeOf(trace)).files.map(({ path }) => path).join(),
    ]),
  );
  expect(found).toEqual([
    ["Outer.", 1, "accepted", 1, "inner.js"],
    ["Beside.", 1, "accepted", 1, "beside.js"],
    ["Inner.", 2, "accepted", 1, "inner.js"],
  ]);
  expect((await stop()).shown).toContain("3 changed files");
});

test("events that come twice, at once and late double nothing", async () => {
  const { send, child, traces, stop } = await begin("claude");
  const one = child("Write the part.", { paired: false });
  const twice = (event: object) => Promise.all([send(event), send(event)]);
  await twice(one.launch);
  await send(one.edit("app.js"));
  shop.write("sound");
  await twice(one.stop());
  await twice(one.comeBack());
  await send(one.start, one.stop());
  await stop();
  expect(await traces()).toMatchObject([{ status: "accepted", attempt: 1 }]);
  expect(shop.validations()).toHaveLength(2);
});

test("a sub-agent in a worktree is judged on that worktree", async () => {
  const { send, child, traces, changeOf } = await begin("claude");
  const cwd = join(temporaryFolder(), "tree");
  shop.repository.git("worktree", "add", "--detach", cwd);
  const one = child("Write the part.", { cwd });
  await send(one.launch, one.comeBack("async_launched"), one.start);
  shop.write("mine", "main.js");
  writeFileSync(join(cwd, "part.js"), "part();\n");
  await send(one.stop());
  expect((await changeOf((await traces())[0])).files.map(({ path }) => path)).toEqual(["part.js"]);
});

test("what the run's base ignores does not leave the machine through a sub-agent", async () => {
  const { send, child, traces, changeOf } = await begin("claude");
  shop.repository.write({ ".gitignore": "", "secret.txt": "hidden words\n" });
  const one = child(`Use sk-ant-api03-${"a1B2".repeat(12)}.`);
  await send(one.launch, one.edit("secret.txt"));
  shop.repository.write({ "secret.txt": "hidden words\nand more\n" });
  await send(one.stop());
  const [trace] = await traces();
  expect((await changeOf(trace)).files).toMatchObject([{ unread: "ignored", diff: "" }]);
  expect(JSON.stringify(await gate.server.admin.get(`/traces/${trace.id}`))).not.toContain("a1B2");
});

test("Codex's sub-agents are waited for, and a hidden brief is said to be so", async () => {
  const { send, child, traces, stop } = await begin("codex");
  const one = child("gAAAAAB".repeat(20));
  await send(one.launch, one.start, one.edit("app.js"));
  const stopped = stop();
  shop.write("sound");
  await send(one.stop());
  expect((await stopped).shown).toContain("Signed by");
  expect((await traces())[0]).toMatchObject({
    status: "recorded",
    sub_agent: { brief_known: false, changes: [{ files: 1 }] },
  });
});

test("with the server down a sub-agent goes on, and the turn's end records it", async () => {
  const session = await begin("claude");
  const one = session.child("Write the part.");
  const dead = await startDeadServer();
  const down = (event: object) =>
    session.chat.send({ ...session.chat.common, ...event }, ["--gate", "work", "--warn"], {
      COUNTERSIGN_URL: dead.url,
    });
  await down(one.launch);
  await down(one.edit("app.js"));
  shop.write("sound");
  expect((await down(one.stop())).output).toBeUndefined();
  dead.close();
  expect(await session.traces()).toEqual([]);
  shop.write("later");
  await session.stop();
  const [trace] = await session.traces();
  expect([trace.status, (await session.changeOf(trace)).files[0].diff]).toEqual([
    "accepted",
    expect.stringContaining("+sound"),
  ]);
});

test("where a person reviews, their comment reaches the sub-agent with its file and line", async () => {
  await gate.server.configure({ person_review_depth: 1 });
  const { send, child, traces } = await begin("claude");
  const one = child("Write the part.");
  await send(one.launch, one.edit("app.js"));
  shop.write("sound");
  const stopped = send(one.stop());
  await vi.waitFor(async () => expect((await traces())[0].waits_on).toBe("person"), 20_000);
  await gate.server.admin.post(`/traces/${(await traces())[0].id}/validation`, {
    ...{ attempt: 1, outcome: "failed", comments: [{ path: "app.js", line: 1, text: "Name it well." }] },
    review: { decision: "REVISE_CHILD", reason: "Nearly." },
  });
  expect((await stopped).toModel).toMatch(/app\.js:1.*sound.*Name it well\..*Nearly\./s);
});

test("with no plan, sub-agents are quiet, and in mode all they join the run that a change starts", async () => {
  const before = (await gate.server.admin.get("/runs?limit=1000")).items.length;
  for (const mode of ["work", "all"]) {
    const { send, say, child, stop } = open("claude", ["--gate", mode]);
    const reader = child("Look around.");
    await say("Where is it?");
    expect([(await send(reader.launch, reader.stop())).output, (await stop()).output]).toEqual([
      undefined,
      undefined,
    ]);
  }
  expect((await gate.server.admin.get("/runs?limit=1000")).items).toHaveLength(before);

  const { send, say, child, stop, chat, tree } = open("claude", ["--gate", "all"]);
  const [reader, writer] = [child("Look around."), child("Write it.")];
  await say(chat.title);
  await send(reader.launch, reader.stop(), writer.launch, writer.edit("app.js"));
  shop.write("flawed");
  expect((await send(writer.stop())).sentBack).toBe(true);
  shop.write("sound");
  await send(writer.stop());
  expect([(await stop()).shown, await tree()]).toEqual([
    expect.stringContaining("Signed by"),
    ["1 accepted", "1 recorded"],
  ]);
});

test("a secret file stays unread in a sub-agent's change, under a new name and in its worktree", async () => {
  shop.repository.write({ "credentials.json": `${"line\n".repeat(20)}hidden words\n` });
  shop.repository.git("add", "credentials.json");
  shop.repository.git("commit", "--message", "More");
  shop.repository.write({ ".gitignore": "local.yml\n" });
  const { send, child, traces, changeOf } = await begin("claude");
  shop.repository.git("mv", "credentials.json", "settings.json");
  const cwd = join(temporaryFolder(), "tree");
  shop.repository.git("worktree", "add", "--detach", cwd);
  const [here, apart] = [child("Edit it."), child("Copy it.", { cwd })];
  await send(
    here.launch,
    here.edit("settings.json"),
    apart.launch,
    apart.comeBack("async_launched"),
    apart.start,
  );
  shop.repository.write({ "settings.json": `${"line\n".repeat(20)}hidden words, changed\n` });
  writeFileSync(join(cwd, "local.yml"), "hidden words\n");
  await send(here.stop(), apart.stop());
  const changes = await Promise.all((await traces()).map(changeOf));
  expect(changes.flatMap(({ files }) => files)).toMatchObject([
    { unread: "secret", diff: "" },
    { unread: "ignored", diff: "" },
  ]);
});

test("nested sub-agents in the foreground, which are paired only as they stop, get one trace each", async () => {
  const { send, child, tree, stop } = await begin("claude");
  const outer = child("Outer.");
  const inner = child("Inner.", { by: outer.id });
  await send(outer.launch, outer.start, inner.launch, inner.start, inner.edit("app.js"));
  shop.write("sound");
  await send(inner.stop(), inner.comeBack(), outer.stop(), outer.comeBack());
  await stop();
  expect(await tree()).toEqual(["1 accepted", "2 accepted"]);
});

test("a sub-agent that is asked again answers neither for its parent's edit, nor to its old brief", async () => {
  const { send, child, traces } = await begin("claude");
  const one = child("Write the part.");
  await send(one.launch, one.edit("app.js"));
  shop.write("sound");
  await send(one.stop(), toolEvent("claude", "app.js"));
  shop.write("flawed");
  expect((await send(one.start, one.stop("It is in app.js."))).output).toBeUndefined();
  expect((await traces())[0].status).toBe("accepted");
  expect((await send(one.start, one.edit("app.js"), one.stop("That too."))).output).toBeUndefined();
  expect([(await traces())[0].sub_agent.recorded, shop.validations().length]).toEqual([
    expect.stringContaining("more work"),
    1,
  ]);
});

test("a reader is not blamed for a background command, nor for another in the worktree that they share", async () => {
  const { send, child, tree } = await begin("claude");
  const first = child("Look around.");
  await send({ ...toolEvent("claude"), tool_input: { run_in_background: true } }, first.launch, first.edit());
  shop.write("flawed", "generated.js");
  await send(first.stop());

  const cwd = join(temporaryFolder(), "tree");
  shop.repository.git("worktree", "add", "--detach", cwd);
  const second = child("Look again.", { cwd });
  await send({ ...second.launch, cwd }, second.comeBack("async_launched"), second.start);
  writeFileSync(join(cwd, "part.js"), "flawed();\n");
  await send(second.stop());
  expect(await tree()).toEqual(["1 recorded", "1 recorded"]);
});

test("Codex's pause neither waits for a sub-agent nor closes it", async () => {
  const { send, child, tree, stop } = await begin("codex");
  const one = child("Write the part.");
  await send(one.launch, one.start);
  expect([(await stop("Countersign-Pause: a question.")).shown, await tree()]).toEqual([
    expect.stringContaining("Paused"),
    ["1 running"],
  ]);
});
