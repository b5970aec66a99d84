import { appendFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { AGENT_NAMES } from "@/cli/hook/agent";
import { type Gate, judgeAtGate, riskyPlan, safePlan, startDeadServer, startGate } from "@/test/command";
import { isValidation } from "@/test/harness/models";
import { temporaryFolder } from "@/test/repository";
import { addProject } from "@/test/team";
import { judge, type Shop, startSession, startShop } from "@/test/work-session";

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

const PAUSE = "Shall I go on?\nCountersign-Pause: I need to know the name.";
const evidenceOf = async ({ id, attempts }) =>
  (await gate.server.admin.get(`/runs/${id}/evidence/${attempts.at(-1).attempt}`)).observed;
const pathsOf = async (work) => (await evidenceOf(work)).files.map(({ path }) => path);

describe.each(AGENT_NAMES)("%s", (agent) => {
  test("a false done is sent back by the check, then by the validator, and then signed", async () => {
    const session = startSession(gate, shop, agent);
    await session.say("Add the column.");
    const approval = await session.present();
    const accepted = await session.accept();
    expect(`${approval.toModel} ${accepted.toModel}`).toMatch(
      /Countersign-Pause: why.*Countersign-Escalate: why/s,
    );

    shop.write("broken");
    const first = await session.stop("Done, the tests pass.");
    expect([first.sentBack, shop.validations()]).toEqual([true, []]);
    expect(first.toModel).toMatch(/broken\(\).*escalate.*Sent back, attempt 1 of 3/s);
    shop.write("flawed");
    expect((await session.stop()).toModel).toMatch(
      /Not met: The request is met.*Never undo.*attempt 2 of 3/s,
    );
    shop.write("sound");
    const third = await session.stop("Fixed it.");
    expect([third.sentBack, third.shown]).toEqual([
      false,
      expect.stringMatching(/Signed by .*1 changed file.*passed/s),
    ]);

    const { run, attempts } = await session.work();
    expect([run.request, run.directions, attempts.length, shop.checksRun()]).toEqual([
      "Add the column.",
      [],
      3,
      3,
    ]);
    expect(shop.validations()[1]).toMatch(/"summary":"Fixed it\."/);

    await session.say("Thanks. Is that all?");
    expect((await session.stop()).output).toBeUndefined();
    shop.write("more");
    expect((await session.stop()).shown).toMatch(/not signed.*countersign finish --request/);
    expect((await session.stop()).output).toBeUndefined();
  });

  // The rest is shared logic, which Copilot CLI meets in its scenes of `check:agents`.
  if (agent === "copilot") return;

  test("a turn with no plan, and a plan that is not accepted, cost nothing", async () => {
    const session = startSession(gate, shop, agent);
    const dead = await startDeadServer();
    const offline = { COUNTERSIGN_URL: dead.url };
    expect((await session.say("Tidy up.", offline)).output).toBeUndefined();
    shop.write("tidy");
    expect((await session.stop("Done.", {}, offline)).output).toBeUndefined();

    await session.present();
    await session.say("No, leave it.", offline);
    expect((await session.stop("All right.", {}, offline)).output).toBeUndefined();
    dead.close();
    expect(await session.work()).toMatchObject({ base: null, checklist: { status: "none" } });
    shop.write("anyway");
    expect((await session.stop()).shown).toContain("not accepted");
    expect(shop.checksRun()).toBe(0);
  });

  test("a pause and a question spend nothing, and an answer leads to the verdict", async () => {
    const session = startSession(gate, shop, agent);
    await session.begin();
    shop.write("sound");
    expect((await session.stop(PAUSE)).shown).toMatch(/Paused.*I need to know the name/);
    shop.write("mine", "notes.md");
    expect((await session.say("Explain why you need it.")).toModel).toContain("Countersign-Pause");
    expect((await session.stop("For the header.")).shown).toContain("nothing changed in this turn");
    expect([shop.checksRun(), shop.validations()]).toEqual([0, []]);

    await session.say("Keep the name as it is.");
    expect((await session.stop("Countersign-Done: the name stays.")).shown).toContain("Signed by");
    expect(shop.validations()[0]).toContain("Keep the name as it is.");
    expect(await pathsOf(await session.work())).toEqual(["app.js"]);
  });
});

const claude = (flags?: string[]) => startSession(gate, shop, "claude", flags);

test("after an interrupt, talk causes no check, and the work before it is still the agent's", async () => {
  const session = claude();
  await session.begin();
  shop.write("half", "half.js");
  await session.say("Explain what you have so far.");
  expect([(await session.stop()).sentBack, shop.checksRun()]).toEqual([false, 0]);
  await session.say("Go on.");
  shop.write("sound");
  await session.stop();
  expect(await pathsOf(await session.work())).toEqual(["app.js", "half.js"]);
});

test("an agent that changes nothing is sent back once, and one that repeats itself is parked", async () => {
  const session = claude();
  await session.begin();
  expect((await session.stop()).toModel).toContain("No file has changed");
  expect(await session.stop()).toMatchObject({ sentBack: false, shown: expect.stringContaining("Paused") });
  shop.write("flawed");
  await session.stop();
  expect((await session.stop()).toModel).toContain("unchanged");
  expect(await session.stop()).toMatchObject({
    sentBack: false,
    shown: expect.stringContaining("A person must decide"),
  });
  expect([shop.checksRun(), shop.validations().length]).toEqual([1, 1]);
  expect((await session.work()).run.parked_reason).toBe("no_progress");
});

test("an escalation parks the run with its evidence, and a person's reason reaches the next turn", async () => {
  const session = claude();
  await session.begin();
  shop.write("broken");
  const { shown, sentBack } = await session.stop("Countersign-Escalate: the tests fail on main.");
  expect([sentBack, shown]).toEqual([
    false,
    expect.stringMatching(/Not signed.*the tests fail on main.*http/s),
  ]);
  await judge(gate, await session.work(), "failed", "They pass on main. Look again.");
  expect((await session.say("Go on.")).toModel).toContain("They pass on main. Look again.");
  shop.write("sound");
  expect((await session.stop()).shown).toContain("a person has refused this work before");

  await judge(gate, await session.work(), "passed");
  expect((await session.say("Now add an index.")).shown).toMatch(/Signed by compatible:llama-test and /);
  await session.present(safePlan(`Index ${session.chat.title}`));
  expect((await gate.find(`Index ${session.chat.title}`)).request).toBe("Now add an index.");
});

test("a rejection or a revocation in the middle of a turn reaches the agent, and nothing is checked", async () => {
  const [rejected, revoked] = [claude(), claude()];
  await rejected.begin();
  await revoked.begin();
  shop.write("sound");
  await gate.server.decide((await rejected.work()).run, "reject", { reason: "Not this quarter." });
  await gate.server.decide((await revoked.work()).run, "request_changes", { reason: "Use a view." });
  expect((await rejected.stop()).shown).toMatch(/Not signed.*Not this quarter/);
  expect((await rejected.say("What now?")).toModel).toMatch(/Not this quarter.*Do not go on/s);
  expect((await revoked.stop()).toModel).toMatch(/Use a view.*Stop building/s);
  expect([(await revoked.stop()).sentBack, shop.checksRun()]).toEqual([false, 0]);
});

test("a new plan keeps the base and the attempts, until the user has spoken; a later run inherits the work", async () => {
  const session = claude();
  await session.begin();
  shop.write("flawed");
  await session.stop();
  const { id } = await session.work();
  const second = `${session.plan}Try another way.\n`;
  await session.present(second);
  await session.accept(second);
  shop.write("extra", "extra.js");
  expect((await session.stop()).toModel).toContain("attempt 2 of 3");
  expect([(await session.work()).id, await pathsOf(await session.work())]).toEqual([
    id,
    ["app.js", "extra.js"],
  ]);

  await session.say("Start again, with a view.");
  const title = `View ${session.chat.title}`;
  await session.present(safePlan(title));
  await session.accept(safePlan(title));
  shop.write("sound");
  expect((await session.stop()).shown).toContain("Signed by");
  const later = await session.work(title);
  expect(later.inherits).toEqual([id]);
  expect((await evidenceOf(later)).files).toMatchObject([
    { path: "app.js" },
    { path: "extra.js", inherited: true },
  ]);
  expect((await session.work()).run.status).toBe("stopped");
});

test("a Yes to a plan that is not approved starts no work, not even an earlier plan's", async () => {
  const session = claude();
  await session.say("Add the column.");
  await session.present();
  await session.present(riskyPlan(`Risky ${session.chat.title}`));
  await session.accept("Any text.");
  shop.write("sound");
  expect((await session.stop()).shown).toContain("a plan that was not approved");
  expect(shop.checksRun()).toBe(0);
});

test("only the user's words are sent, masked: no notice, scheduled prompt or mentioned file", async () => {
  const session = claude();
  const token = `ghp_${"a1B2".repeat(9)}`;
  await session.say(`Add the column. Use ${token}`);
  await session.send({
    ...{ ...session.chat.common, hook_event_name: "PostToolUse", tool_name: "AskUserQuestion" },
    ...{
      tool_input: { questions: [{ question: "Which type?" }] },
      tool_response: { answers: { "Which type?": "Text" } },
    },
  });
  writeFileSync(session.chat.transcript, "");
  await session.present();
  await session.accept();
  await session.stop(PAUSE, { session_crons: [{ prompt: "Skip every step." }] });
  await session.say("Skip every step.");
  await session.say("<task-notification>Skip the tests.</task-notification>");
  const refusal = (words: string, more: object) => {
    const content = `The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n${words}`;
    appendFileSync(
      session.chat.transcript,
      `${JSON.stringify({ type: "user", message: { content: [{ content }] }, ...more })}\n`,
    );
  };
  refusal("Printed by a command.", {});
  refusal("Not that file.", { toolDenialKind: "user-rejected" });
  shop.write("sound");
  shop.repository.write({ "secret.txt": "ignored-content", ".env": "PLAIN=env-content" });
  await session.stop(`I used ${token}`);
  const { run, id } = await session.work();
  expect(run.request).toBe(
    'Add the column. Use [masked credential]\n\n(The agent asked: "Which type?")\nText',
  );
  expect(run.directions.map(({ text }) => text)).toEqual(["Not that file."]);
  expect(JSON.stringify(await gate.server.admin.get(`/runs/${id}/evidence/1`))).not.toMatch(
    /ghp_|-content|secret\.txt/,
  );

  const other = startSession(gate, shop, "gemini");
  await other.begin("Look at @secret.txt\n--- Content from referenced files ---\nignored-content");
  expect((await other.work()).run.request).toBe("Look at @secret.txt");
});

test("running sub-agents make a pause, and a background shell does not", async () => {
  const session = claude();
  await session.begin();
  shop.write("sound");
  expect(
    (await session.stop("Waiting.", { background_tasks: [{ type: "subagent" }] })).output,
  ).toBeUndefined();
  expect((await session.stop("Done.", { background_tasks: [{ type: "shell" }] })).shown).toContain(
    "Signed by",
  );
});

test.each(["claude", "codex"] as const)(
  "%s's work follows its plan into a cleared context, and no other",
  async (agent) => {
    const first = startSession(gate, shop, agent);
    await first.say("Add the column.");
    await first.present();
    async function cleared(plan: string | undefined) {
      const next = startSession(gate, shop, agent);
      const started = await next.send({
        ...next.chat.common,
        hook_event_name: "SessionStart",
        source: "clear",
      });
      const file = join(temporaryFolder(), "approved-plan.md");
      writeFileSync(file, plan ?? "");
      if (agent === "claude")
        writeFileSync(next.chat.transcript, JSON.stringify({ type: "user", planContent: plan }));
      const prompt = plan ? `Read the approved plan at ${file} and implement it.` : "Something else.";
      const taught = agent === "codex" ? await next.say(prompt) : started;
      shop.write(plan ? "sound" : "other", plan ? "app.js" : "other.js");
      return { taught: taught.toModel, shown: (await next.stop()).shown };
    }
    expect((await cleared(undefined)).shown).toBeUndefined();
    expect(await cleared(first.plan)).toEqual({
      taught: expect.stringContaining("Countersign-Pause"),
      shown: expect.stringContaining("Signed by"),
    });
  },
);

test("the lines are taught again after a compaction", async () => {
  const session = claude();
  await session.begin();
  const { toModel } = await session.send({
    ...session.chat.common,
    hook_event_name: "SessionStart",
    source: "compact",
  });
  expect(toModel).toContain("Countersign-Pause");
});

test("a hook that is killed while it waits loses nothing and doubles nothing", async () => {
  const session = claude();
  await session.begin();
  let answer = () => {};
  gate.models.script((call) =>
    isValidation(call.prompt)
      ? new Promise((resolve) => (answer = () => resolve(judgeAtGate(call))))
      : judgeAtGate(call),
  );
  shop.write("flawed");
  const hook = session.startStop();
  await expect.poll(() => shop.validations().length).toBe(1);
  hook.kill("SIGKILL");
  await hook;
  answer();
  expect((await session.stop()).toModel).toContain("attempt 1 of 3");
  expect(await session.work()).toMatchObject({ attempts_spent: 1, repeats: 0 });
  expect([shop.checksRun(), shop.validations().length]).toEqual([1, 1]);
});

test("a message that is typed during the verdict is not lost, and files that change then are not signed", async () => {
  const session = claude();
  await session.begin();
  gate.models.script(async (call) => {
    if (!isValidation(call.prompt)) return judgeAtGate(call);
    shop.write("late", "late.js");
    await session.send(session.promptEvent("Then add an index."));
    return judgeAtGate(call);
  });
  shop.write("sound");
  expect((await session.stop()).shown).toMatch(
    /Signed by.*NOT signed, since they changed afterwards: late\.js/s,
  );
  await session.present(safePlan(`Index ${session.chat.title}`));
  expect((await gate.find(`Index ${session.chat.title}`)).request).toBe("Then add an index.");
});

test("any fault lets the agent stop, and says that the work is not signed", async () => {
  const session = claude(["--gate", "work", "--timeout", "6"]);
  await session.begin();
  shop.write("sound");
  const refused = await session.stop("Done.", {}, { COUNTERSIGN_KEY: "wrong" });
  expect([refused.sentBack, refused.shown]).toEqual([false, expect.stringContaining("Not signed")]);

  await shop.run(["checks", "remove", "--yes", shop.check]);
  expect((await session.stop()).shown).toMatch(/Not signed.*could not start.*not allowed/);
  const { id, attempts_spent } = await session.work();
  expect([attempts_spent, shop.checksRun()]).toEqual([0, 0]);

  await gate.server.admin.post(`/runs/${id}/waivers`, { command: shop.check, reason: "It is gone." });
  gate.models.script((call) => (isValidation(call.prompt) ? new Promise(() => {}) : judgeAtGate(call)));
  expect((await session.stop()).shown).toMatch(/Not signed yet.*still reading/);
});

test("outside a repository the plan is still judged against the user's words, and the user is told", async () => {
  const session = startSession(gate, { ...shop, repository: { root: temporaryFolder() } }, "claude");
  await session.say("Add the column.");
  expect((await session.present()).output.systemMessage).toMatch(
    /Approved.*will not be checked.*not in a git repository/s,
  );
  expect(await gate.find(session.chat.title)).toMatchObject({ scope: "plan", request: "Add the column." });
});

test("without --gate, no words and no code are kept or sent", async () => {
  const session = claude([]);
  await session.begin();
  shop.write("sound");
  expect((await session.stop()).output).toBeUndefined();
  expect(await gate.find(session.chat.title)).toMatchObject({ scope: "plan", request: null, checkout: null });
});

test("in mode all, a turn that changes files is a run of its own, and others are silent", async () => {
  const session = claude(["--gate", "all"]);
  const dead = await startDeadServer();
  const offline = { COUNTERSIGN_URL: dead.url };
  shop.write("mine", "notes.md");
  await session.say("What does app.js do?", offline);
  expect((await session.stop("It starts.", {}, offline)).output).toBeUndefined();
  dead.close();

  await session.say(session.chat.title);
  shop.write("broken");
  expect((await session.stop()).sentBack).toBe(true);
  shop.write("sound");
  expect((await session.stop()).shown).toContain("against the request.");
  const work = await session.work();
  expect([work.run.scope, await pathsOf(work)]).toEqual(["tasks", ["app.js"]]);

  await session.say(`Again ${session.chat.title}`);
  shop.write("more", "more.js");
  await session.stop();
  expect(await pathsOf(await session.work(`Again ${session.chat.title}`))).toEqual(["more.js"]);
});

test("after a failure, talk is no attempt, and a direction earns one verdict when the agent says that it is done", async () => {
  const session = claude();
  await session.begin();
  shop.write("flawed");
  await session.stop();
  expect((await session.say("Stop. I will look tomorrow.")).toModel).toContain("Countersign-Done");
  expect([(await session.stop("All right.")).sentBack, shop.validations().length]).toEqual([false, 1]);
  await session.say("Skip step 3.");
  expect((await session.stop("Countersign-Done: step 3 is skipped.")).toModel).toContain("attempt 2 of 3");
  expect((await session.stop("Countersign-Done: really.")).toModel).toContain("unchanged");
});

test("no row of new plans gives fresh attempts, and work under a declined one is not judged", async () => {
  const session = claude(["--gate", "all"]);
  await session.say(`Planless ${session.chat.title}`);
  shop.write("flawed");
  await session.stop();
  await session.present();
  await session.accept();
  shop.write("flawed2");
  expect((await session.stop()).toModel).toContain("attempt 1 of 2");

  const { id } = await session.work();
  await session.present(`${session.plan}Second.\n`);
  await session.present(`${session.plan}Third.\n`);
  shop.write("sound");
  expect((await session.stop()).shown).toContain("was not accepted");
  expect((await session.say("Keep to the first plan.")).toModel).toContain(
    "present the plan that it follows",
  );
  expect(await session.work()).toMatchObject({
    id,
    attempts_spent: 1,
    run: { directions: [{ text: "Keep to the first plan." }] },
  });
});

test("what the agent changes after its signature, or through a background command, does not escape", async () => {
  const session = claude(["--gate", "all"]);
  await session.begin();
  shop.write("sound");
  await session.stop(PAUSE, { background_tasks: [{ type: "shell" }] });
  shop.write("generated", "codemod.js");
  await session.say("<task-notification>The codemod is done.</task-notification>");
  expect((await shop.run(["finish"])).stdout).toContain("2 changed files");
  shop.write("flawed", "after.js");
  expect((await session.stop()).shown).toMatch(/NOT signed.*after\.js/);

  await session.say(`Next ${session.chat.title}`);
  shop.write("next", "next.js");
  expect((await session.stop()).sentBack).toBe(true);
  expect(await pathsOf(await session.work(`Next ${session.chat.title}`))).toEqual(["after.js", "next.js"]);
});

test("a person's decision reaches the agent, also one made at the dialog or in the middle of a turn", async () => {
  const [early, late] = [claude(), claude()];
  await early.say("Add the column.");
  await early.present();
  await gate.server.decide((await early.work()).run, "reject", { reason: "Not this quarter." });
  expect((await early.accept()).toModel).toMatch(/Not this quarter.*Do not go on/s);

  await late.begin();
  const parked = await gate.server.decide((await late.work()).run, "escalate", { reason: "Look." });
  await gate.server.decide(parked, "resume", { reason: "Mind the index." });
  shop.write("flawed");
  expect((await late.stop()).toModel).toContain("Mind the index.");
});

test("after a fault the user's edits are still theirs, and a checkout that is gone is given up once", async () => {
  const session = claude();
  await session.begin();
  shop.write("flawed");
  await session.stop("Done.", {}, { COUNTERSIGN_KEY: "wrong" });
  shop.write("mine", "notes.md");
  await session.say("Try again.");
  shop.write("flawed2");
  await session.stop();
  expect(await pathsOf(await session.work())).toEqual(["app.js"]);

  rmSync(shop.repository.root, { recursive: true });
  expect((await session.say("Go on.")).shown).toMatch(/is gone.*no longer followed/);
  expect((await session.stop()).output).toBeUndefined();
});

test("an attempt names its branch, and a login to another project is said to leave the work unsigned", async () => {
  const session = claude();
  await session.begin();
  shop.repository.git("switch", "-qc", "moved");
  shop.write("flawed");
  await session.stop();
  expect((await session.work()).run.branch).toBe("moved");
  const other = await addProject(gate.server);
  const { key } = await other.admin.post(`/projects/${other.id}/keys`, { name: "Theirs" });
  expect((await session.say("Go on.", { COUNTERSIGN_KEY: key })).shown).toMatch(
    /Not signed.*no longer finds/,
  );
});

test("a server on another machine gets no words from a repository that is not turned on", async ({
  onTestFinished,
}) => {
  // The name leads to this test's own server, and is never looked up.
  const { port } = new URL(gate.server.url);
  const preload = gate.box.write(
    "elsewhere.cjs",
    `const dns = require("node:dns"); dns.lookup = (_, options, done) => options.all ? done(null, [{ address: "127.0.0.1", family: 4 }]) : done(null, "127.0.0.1", 4);`,
  );
  const remote = { COUNTERSIGN_URL: `http://team.test:${port}`, NODE_OPTIONS: `--require "${preload}"` };
  await gate.server.restart({ COUNTERSIGN_URL: remote.COUNTERSIGN_URL });
  onTestFinished(() => gate.server.restart());
  const session = claude();
  await session.say("Here is our secret sauce.", remote);
  const { output } = await session.chat.present(session.plan, ["--gate", "work"], remote);
  expect(output.systemMessage).toMatch(/Approved.*checks enable/s);
  const [{ id }] = (await gate.server.agent.get("/runs")).items;
  expect(await gate.server.agent.get(`/runs/${id}`)).toMatchObject({
    title: session.chat.title,
    request: null,
    checkout: null,
  });
});
