import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { REVIEW_SOCKET } from "@/local/review-mark";
import { withReviewSocket } from "@/server/models/review-socket";
import { type Gate, riskyPlan, safePlan, startDeadServer, startGate } from "@/test/command";
import { startConversation } from "@/test/conversation";

let gate: Gate;
beforeAll(async () => {
  gate = await startGate();
  await gate.server.configure({ max_review_rounds: 2 });
  gate.box.write("shop/.git/HEAD", "");
});
afterAll(() => gate.stop());

const AGENTS = ["claude", "codex", "gemini"] as const;
const UNRELATED = "# Dark mode\n\nMove each colour into a token; follow the system's preference.\n";

const conversation = (agent: (typeof AGENTS)[number]) => startConversation(gate, agent);

describe.each(AGENTS)("%s", (agent) => {
  // Codex can only send the model back; with no decision, it shows its own prompt.
  const [allow, ask, deny] = agent === "codex" ? ["none", "none", "block"] : ["allow", "ask", "deny"];

  test("changes requested: denied with the findings; a rebuttal in the plan reaches the same run; a model's approval asks", async () => {
    const chat = conversation(agent);
    const refused = await chat.present(riskyPlan(chat.title));
    expect(refused.decision).toBe(deny);
    expect(refused.toModel).toMatch(/F1 \[blocker\] No way back.*Countersign-Rebut.*Countersign-Escalate/s);

    const approved = await chat.present(
      `${safePlan(chat.title)}\n- Countersign-Rebut F1: The backup is the way back.\n`,
    );
    expect(approved).toMatchObject({
      decision: ask,
      output: { systemMessage: expect.stringContaining("Approved by") },
    });
    const run = await gate.find(chat.title);
    const family = { claude: "anthropic", codex: "openai", gemini: "google" }[agent];
    expect(run).toMatchObject({ revision: 2, repository: join(gate.box.home, "shop"), author: { family } });
    expect(run.findings[0].history[0]).toMatchObject({
      kind: "rebutted",
      note: "The backup is the way back.",
    });
  });

  test("a model approved, with --auto: allowed", async () => {
    const chat = conversation(agent);
    const event = chat.eventFor(safePlan(chat.title));
    const { decision, output } = await chat.send(event, ["--auto"]);
    expect([decision, output.systemMessage]).toEqual([allow, expect.stringContaining("Approved by")]);
    const echoed = agent === "claude" ? { ...event.tool_input, plan: safePlan(chat.title) } : undefined;
    expect(output.hookSpecificOutput?.updatedInput).toEqual(echoed);
  });

  test("a person approves other text while the hook waits: the agent gets that text and the notes", async () => {
    const chat = conversation(agent);
    const edited = "# Narrower\n\nStaging only.\n";
    await chat.present(riskyPlan(chat.title));
    const event = chat.eventFor(riskyPlan(chat.title, "Again."));
    const waiting = chat.send(event);
    await gate.decide(chat.title, "approve", { reason: "Tell support first.", plan: edited });
    const { decision, output, toModel } = await waiting;

    if (agent === "claude") {
      expect([decision, output.hookSpecificOutput.updatedInput]).toEqual([
        "allow",
        { ...event.tool_input, plan: edited },
      ]);
      expect(toModel).toMatch(/Tell support first.*Staging only/s);
      // Claude Code tells its model that the file is the approved plan, whatever updatedInput holds.
      expect(readFileSync(chat.file, "utf8")).toBe(edited);
    } else if (agent === "gemini") {
      expect([decision, readFileSync(chat.file, "utf8")]).toEqual(["allow", edited]);
      const after = await chat.send({ ...event, hook_event_name: "AfterTool", tool_response: {} });
      expect(after.toModel).toContain("Tell support first.");
    } else {
      expect([decision, toModel]).toEqual([
        "block",
        expect.stringMatching(/Tell support first.*Staging only/s),
      ]);
      const calls = gate.models.calls.length;
      expect((await chat.present(edited.trim())).decision).toBe("none");
      expect(gate.models.calls.length).toBe(calls);
    }
  });

  test("still waiting: not reviewed, with the link; a later decision is collected with no round spent", async () => {
    const chat = conversation(agent);
    const plan = await chat.park();
    const { url } = await gate.find(chat.title);
    const asked = await chat.present(plan, ["--timeout", "0.2"]);
    expect(asked.decision).toBe(ask);
    expect(asked.output.systemMessage).toMatch(new RegExp(`not reviewed.*${url}`));
    expect(await chat.present(plan, ["--timeout", "0", "--auto"])).toMatchObject({
      decision: deny,
      toModel: expect.stringContaining(url),
    });

    await gate.decide(chat.title, "approve", { reason: "Go on." });
    const collected = await chat.present(plan);
    expect(JSON.stringify(collected.output)).toContain("Go on.");
    // Codex hears notes only by being sent back, once.
    expect((agent === "codex" ? await chat.present(plan) : collected).decision).toBe(allow);
    expect(await gate.find(chat.title)).toMatchObject({ url, rounds_spent: 2, revision: 2 });
  });

  test("an escalation in the plan calls a person; rejected: denied with the reason", async () => {
    const chat = conversation(agent);
    await chat.present(riskyPlan(chat.title));
    const escalating = riskyPlan(chat.title, "Countersign-Escalate: The step is needed.\n");
    await chat.present(escalating, ["--timeout", "0"]);
    expect(await gate.find(chat.title)).toMatchObject({
      parked_reason: "disputed",
      revision: 1,
      attention: { detail: "The step is needed." },
    });
    await gate.decide(chat.title, "reject", { reason: "Not this quarter." });
    expect(await chat.present(escalating)).toMatchObject({
      decision: deny,
      toModel: expect.stringContaining("Not this quarter."),
    });
  });

  test("a rejected plan waits for a person in a new session, and an escalation does not make it a new text", async () => {
    const chat = conversation(agent);
    const plan = await chat.park();
    await gate.decide(chat.title, "reject", { reason: "Not this quarter." });
    const { id } = await gate.find(chat.title);

    const later = conversation(agent);
    expect(await later.present(`${plan}\nCountersign-Escalate: It is needed.\n`, ["--auto"])).toMatchObject({
      decision: deny,
      toModel: expect.stringContaining("Take out its Countersign-Escalate line"),
    });
    expect((await gate.find(chat.title)).id).toBe(id);

    later.userSpeaks();
    expect(await later.present(`${plan} \n`, ["--auto", "--timeout", "0"])).toMatchObject({
      decision: deny,
      toModel: expect.stringMatching(/Refused before: .* rejected this same text.*Not this quarter/),
    });
  });

  test("a plan that the model refused in another session gets that verdict, and is told so", async () => {
    const chat = conversation(agent);
    await chat.present(riskyPlan(chat.title));
    expect(await conversation(agent).present(riskyPlan(chat.title))).toMatchObject({
      decision: deny,
      toModel: expect.stringMatching(/refused this same text before.*No way back/s),
    });
  });

  test("a parked run holds its own revisions, but not the user's next piece of work", async () => {
    const chat = conversation(agent);
    await chat.park();
    chat.userSpeaks();
    const held = await chat.present(safePlan(chat.title), ["--timeout", "0", "--auto"]);
    expect(held).toMatchObject({ decision: deny, toModel: expect.stringContaining("Parked") });
    chat.userSpeaks();
    const next = await chat.present(UNRELATED, ["--auto"]);
    expect([next.decision, next.output.systemMessage]).toEqual([
      allow,
      expect.stringContaining("Approved by"),
    ]);
  });

  test("rewriting everything within one turn does not reset the cap", async () => {
    const chat = conversation(agent);
    await chat.present(riskyPlan(chat.title));
    await chat.present(UNRELATED);
    expect(await gate.find(chat.title)).toMatchObject({ revision: 2, rounds_spent: 2 });
  });

  test("the server down: not reviewed, and denied with --auto", async () => {
    const dead = await startDeadServer();
    const down = (flags: string[]) =>
      conversation(agent).present(safePlan("Down"), ["--timeout", "0", ...flags], {
        COUNTERSIGN_URL: dead.url,
      });
    const [asked, denied] = await Promise.all([down([]), down(["--auto"])]);
    expect([asked.decision, asked.output.systemMessage]).toEqual([
      ask,
      expect.stringContaining("not reviewed"),
    ]);
    expect(denied.decision).toBe(deny);
    dead.close();
  });

  test("silent inside our own reviewer, and for events that hold no plan", async () => {
    const chat = conversation(agent);
    const event = chat.eventFor(safePlan(chat.title));
    expect((await withReviewSocket((mark) => chat.send(event, ["--auto"], mark))).output).toBeUndefined();
    expect(
      (await chat.send({ ...event, tool_name: "Bash", turn_id: "another" }, ["--auto"])).output,
    ).toBeUndefined();
    expect(await gate.find(chat.title)).toBeUndefined();
  });

  test("garbage is answered, and never allowed", async () => {
    const chat = conversation(agent);
    const event = chat.eventFor(riskyPlan(chat.title));
    const damaged = fc
      .tuple(fc.constantFrom(...Object.keys(event)), fc.jsonValue())
      .map(([field, value]) => JSON.stringify({ ...event, [field]: value }));
    const inputs = [
      ...fc.sample(fc.oneof(fc.uint8Array(), fc.json()), { seed: 7, numRuns: 4 }),
      ...fc.sample(damaged, { seed: 7, numRuns: 8 }),
      "",
      "[".repeat(100_000),
    ];
    for (const input of inputs) {
      const env = { GEMINI_PLANS_DIR: join(chat.file, "..") };
      const { exitCode, stdout, stderr } = await gate.box.run(["hook", agent, "--auto", "--timeout", "0"], {
        input,
        env,
      });
      expect([exitCode, stderr]).toEqual([0, ""]);
      expect(JSON.stringify(JSON.parse(stdout || "{}"))).not.toMatch(/"allow"|Approved by/);
    }
  });
});

test.each(["claude", "gemini"] as const)(
  "%s: a plan file that changes during the review is not allowed",
  async (agent) => {
    const chat = conversation(agent);
    await chat.present(riskyPlan(chat.title));
    const waiting = chat.present(riskyPlan(chat.title, "Again."), ["--auto"]);
    await expect.poll(async () => (await gate.find(chat.title)).status, { timeout: 20_000 }).toBe("parked");
    writeFileSync(chat.file, "Drop the table.");
    await gate.decide(chat.title, "approve");
    expect(await waiting).toMatchObject({
      decision: "deny",
      toModel: expect.stringContaining("changed during the review"),
    });
  },
);

test("claude: a person's refusal made after the hook gave up is collected, and is no repeat", async () => {
  const chat = conversation("claude");
  const plan = await chat.park();
  await gate.decide(chat.title, "request_changes", { reason: "Add a rollback." });
  expect(await chat.present(plan)).toMatchObject({
    decision: "deny",
    toModel: expect.stringContaining("Add a rollback."),
  });
  const { items } = await gate.server.admin.get(`/runs/${(await gate.find(chat.title)).id}/events`);
  expect(items.map(({ type }) => type)).not.toContain("plan_repeated");
});

test("claude: an inline plan with no file, on PermissionRequest", async () => {
  const chat = conversation("claude");
  const tool_input = { plan: safePlan(chat.title) };
  const { output } = await chat.send(
    { ...chat.eventFor(""), hook_event_name: "PermissionRequest", tool_input },
    ["--auto"],
  );
  expect(output.hookSpecificOutput).toEqual({
    hookEventName: "PermissionRequest",
    decision: { behavior: "allow", updatedInput: tool_input },
  });
});

test("codex: a proposed_plan block is a plan, a mention of the tag is not, and --auto halts where it would loop", async () => {
  const chat = conversation("codex");
  const event = { ...chat.eventFor(""), transcript_path: null };
  expect(
    (await chat.send({ ...event, last_assistant_message: "Use <proposed_plan> and </proposed_plan>." }))
      .output,
  ).toBeUndefined();
  const last_assistant_message = `Here it is.\n<proposed_plan>\n${riskyPlan(chat.title)}</proposed_plan>`;
  expect((await chat.send({ ...event, last_assistant_message })).decision).toBe("block");
  const failing = await chat.send({ ...event, last_assistant_message, stop_hook_active: true }, ["--auto"], {
    COUNTERSIGN_KEY: "wrong",
  });
  expect(failing.decision).toBe("halt");
});

test("gemini: a file outside the plans folder is never sent", async () => {
  const chat = conversation("gemini");
  const plan_filename = gate.box.write("private.md", safePlan(chat.title));
  expect(
    (await chat.send({ ...chat.eventFor(""), tool_input: { plan_filename } }, ["--auto"])).decision,
  ).toBe("deny");
  expect(await gate.find(chat.title)).toBeUndefined();
});

test("gemini: after a person's rejection, a wholly reworded plan still waits for a person", async () => {
  const chat = conversation("gemini");
  await chat.park();
  await gate.decide(chat.title, "reject");
  const title = `${chat.title} again`;
  await chat.present(safePlan(title), ["--timeout", "0"]);
  await expect.poll(async () => (await gate.find(title)).waiting_on, { timeout: 20_000 }).toBe("person");
  expect((await chat.present(UNRELATED, ["--auto", "--timeout", "1"])).decision).toBe("deny");
  expect(await gate.find(title)).toMatchObject({ revision: 2, approved_revision: null });
});

test.each(["while the hook waits", "after it gave up"])(
  "claude: text edited on a parked run is kept, and submitted once a person decides %s",
  async (when) => {
    const chat = conversation("claude");
    const edited = `${await chat.park()}A step that only the file holds.\n`;
    const { id } = await gate.find(chat.title);
    expect((await chat.present(edited, ["--timeout", "0"])).output.systemMessage).toContain("not submitted");

    const waiting = when === "while the hook waits" ? chat.present(edited) : undefined;
    await gate.decide(chat.title, "approve", { reason: "Tell support first." });
    expect(await (waiting ?? chat.present(edited))).toMatchObject({
      decision: "deny",
      toModel: expect.stringMatching(/No way back.*Tell support first/s),
    });
    expect(readFileSync(chat.file, "utf8")).toBe(edited);
    const next = await gate.find(chat.title);
    expect(next.id).not.toBe(id);
    expect((await gate.server.agent.get(`/runs/${next.id}/plans/1`)).plan).toBe(edited);
  },
);

test("claude: a plan that gained only an escalation is allowed once a person approves", async () => {
  const chat = conversation("claude");
  await chat.present(riskyPlan(chat.title));
  const waiting = chat.present(riskyPlan(chat.title, "\nCountersign-Escalate: It is needed.\n"));
  await gate.decide(chat.title, "approve");
  expect([(await waiting).decision, readFileSync(chat.file, "utf8")]).toEqual([
    "allow",
    riskyPlan(chat.title),
  ]);
});

test("a project cannot pass for our reviewer", async () => {
  const chat = conversation("claude");
  const ended = await withReviewSocket(async (mark) => mark);
  const file = { COUNTERSIGN_REVIEW_SOCKET: gate.box.write(`shop/${REVIEW_SOCKET}`, "") };
  for (const claim of [ended, file]) {
    const { output } = await chat.present(safePlan(chat.title), [], { COUNTERSIGN_REVIEWING: "1", ...claim });
    expect(output.systemMessage).toContain("Approved by");
  }
});

test("claude: a relative path is the file's, from the event's folder; other kinds of file are never sent", async () => {
  const chat = conversation("claude");
  const named = (planFilePath: string, text: string) => {
    gate.box.write(`shop/src/${planFilePath}`, text);
    return { ...chat.eventFor(""), tool_input: { plan: safePlan("Older"), planFilePath } };
  };
  expect((await chat.send(named("plan.md", riskyPlan(chat.title)), ["--auto"])).toModel).toContain(
    "No way back",
  );
  expect((await chat.send(named(".env", "A=1"), ["--auto"])).toModel).toContain("not a Markdown file");
});

test("codex: without its transcript, only a turn that has no message may hold a plan", async () => {
  const chat = conversation("codex");
  const event = { ...chat.eventFor(""), transcript_path: "missing.jsonl" };
  expect(
    (await chat.send({ ...event, last_assistant_message: "Fixed." }, ["--auto"])).output,
  ).toBeUndefined();
  expect((await chat.send(event)).output.systemMessage).toMatch(/not reviewed.*missing.jsonl/);
});

test("codex: a wrong command line does not exit with 2, which would send the model back for ever", async () => {
  expect(await gate.box.run(["hook", "codex", "--timeout", "soon"])).toMatchObject({ exitCode: 1 });
});
