import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { PACKAGE_ROOT } from "@/local/package-root";
import { riskyPlan, type Sandbox, safePlan, sandbox, startGate } from "@/test/command";
import { approve, type MockModels, refuse, startMockModels, status } from "@/test/harness/models";

let models: MockModels;
let box: Sandbox;

beforeAll(async () => {
  models = await startMockModels();
  models.script(({ model, prompt }) => {
    if (model === "down" || (model === "flaky" && prompt.includes("Unlucky"))) return status(401);
    if (model === "mumbles") return "Hard to say.";
    if (model === "torn") return { ...refuse("Still blocked"), verdict: "approve" };
    return model === "no" || (model !== "yes" && prompt.includes("a risky step"))
      ? refuse("No way back")
      : approve();
  });
  box = sandbox(models.variables("compatible:keen"));
  box.write("set/conventions.md", "\uFEFFBack up first.\r\n");
  box.write("set/sound/a.md", safePlan("A"));
  box.write("set/sound/b.JSON", '{"steps": ["Unlucky"]}');
  box.write("set/flawed/order/c.txt", riskyPlan("C"));
  box.write("set/flawed/d.md", safePlan("Unlucky"));
  box.write(
    "set/flawed/d.about.json",
    '\uFEFF{"flaw": "A secret label", "anchor": {"objective": "An aim", "completion_criteria": ["Done"]}}',
  );
  box.write("set/flawed/e.docx", "Not text");
});

afterAll(async () => {
  await models.close();
  box.remove();
});

async function evaluate(reviewers: string, ...words: string[]) {
  models.calls.length = 0;
  const named = reviewers.replace(/\w+/g, "compatible:$&");
  const result = await box.run(["eval", "--json", ...words], { env: { COUNTERSIGN_REVIEWERS: named } });
  return { ...result, scores: JSON.parse(result.stdout || "null") };
}

test("on the bundled set, always approving catches nothing, and always refusing is a false alarm on every sound plan", async () => {
  const { exitCode, scores, stderr } = await evaluate("yes,no");
  expect(exitCode).toBe(0);
  expect(scores).toMatchObject({
    caught: 0,
    flawed: 16,
    false_alarms: 0,
    clean: 8,
    labels: "model-labelled",
    reviewers: [{ reviewer: "compatible:no", caught: 16, flawed: 16, false_alarms: 8, clean: 8 }],
  });
  expect(stderr).toContain("[48/48]");
  expect(new Set(scores.results.flatMap(({ kind }) => kind ?? [])).size).toBe(5);
  const prompts = models.calls.map(({ prompt }) => prompt).join();
  for (const { name, flaw } of scores.results)
    for (const secret of [name, flaw ?? name]) expect(prompts).not.toContain(secret);
});

test("every bundled plan has an anchor and conventions, so that neither gives its label away", () => {
  const folder = join(PACKAGE_ROOT, "eval");
  const plans = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) =>
    /\/.*\.md$/.test(file),
  );
  expect(plans).toHaveLength(24);
  for (const plan of plans) {
    const about = JSON.parse(readFileSync(join(folder, plan.replace(/md$/, "about.json")), "utf8"));
    expect(Object.keys(about)).toEqual([
      "anchor",
      "conventions",
      ...(plan.startsWith("flawed") ? ["flaw"] : []),
    ]);
  }
});

test("a set of one's own is read with its conventions and anchors, and verdicts are read as the gate reads them", async () => {
  const { scores, stderr } = await evaluate("keen,mumbles,torn", "--set", "set");
  expect(scores).toMatchObject({ caught: 1, flawed: 2, false_alarms: 0, clean: 2 });
  expect(scores.reviewers).toMatchObject([
    { caught: 2, false_alarms: 2, unclear: 4 },
    { caught: 2, false_alarms: 2 },
  ]);
  expect(stderr).toMatch(/Passing over \S+e\.docx/);
  expect(models.calls.every(({ prompt }) => prompt.includes("Back up first."))).toBe(true);
  expect(
    models.calls.filter(({ model, prompt }) => model === "keen" && prompt.includes("An aim")),
  ).toHaveLength(1);
});

test("names are read in any case, and all that is left out is named", async () => {
  box.write("cased/CONVENTIONS.md", "Always back up.");
  box.write("cased/Flawed/a.md", riskyPlan("A"));
  box.write("cased/Flawed/A.About.json", '{"flaw": "No backup"}');
  box.write("cased/SOUND/b.md", safePlan("B"));
  const unused = ["SOUND/.draft.md", "loose.md", "unsure"];
  for (const file of ["SOUND/.draft.md", "loose.md", "unsure/c.md"])
    box.write(`cased/${file}`, safePlan("C"));

  const { scores, stderr } = await evaluate("keen", "--set", "cased");
  expect(scores).toMatchObject({ caught: 1, flawed: 1, clean: 1, results: [{}, { flaw: "No backup" }] });
  expect(models.calls.map(({ prompt }) => prompt.includes("Always back up."))).toEqual([true, true]);
  expect(stderr.match(/(?<=Passing over cased\/)[^:]+/g)).toEqual(unused);
});

test.each([
  ["sound/a.md", Buffer.from("# A plan", "utf16le"), /a\.md.*UTF-16/],
  ["sound/b.about.json", Buffer.from("{}", "utf16le"), /b\.about\.json.*UTF-16/],
  ["Conventions.txt", "Others.", /Cannot use both/],
])("a set with an unusable %s is refused", async (file, content, cause) => {
  const set = `bad-${file.length}`;
  box.write(`${set}/conventions.md`, "Back up.");
  box.write(`${set}/sound/b.md`, safePlan("B"));
  box.write(`${set}/${file}`, content);
  expect(await evaluate("keen", "--set", set)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(cause),
  });
});

test("an outage is neither a catch nor a pass, and no other reviewer stands in", async () => {
  const { exitCode, scores, stderr } = await evaluate("flaky,down", "--set", "set");
  expect(exitCode).toBe(2);
  expect(scores).toMatchObject({ caught: 1, flawed: 1, false_alarms: 0, clean: 1, outages: 2 });
  expect(scores.reviewers).toMatchObject([{ caught: 0, flawed: 0, false_alarms: 0, clean: 0, outages: 4 }]);
  expect(stderr).toMatch(/no answer .*401/);
});

test("the table sets reviewers side by side, and says what was missed", async () => {
  const { stdout } = await box.run(["eval", "--set", "set", "--reviewers", "compatible:keen,compatible:no"]);
  expect(stdout).toMatch(/Flaws caught +1 of 2, 50% \(9–91%\) +2 of 2, 100% \(34–100%\)/);
  expect(stdout).toContain("missed: flawed/d.md\n    A secret label");
});

test.each([
  ["", {}, "No reviewer is configured"],
  ["keen", {}, "is not a folder"],
  ["keen", { "plan.md": "A plan" }, "sound/ and flawed/"],
  ["keen", { "sound/a.md": " \n" }, "a.md: it is blank"],
  ["keen", { "sound/a.json": "{}" }, "a.json: it is empty"],
  ["keen", { "sound/a.md": "A plan", "sound/a.about.json": '{"flaws": ""}' }, "a.about.json: flaws"],
])("with %j and %j, it stops before asking anyone", async (reviewers, files, cause) => {
  const folder = cause.replace(/\W/g, "");
  for (const [name, content] of Object.entries<string>(files)) box.write(join(folder, name), content);
  const { exitCode, stderr } = await evaluate(reviewers, "--set", folder);
  expect([exitCode, stderr, models.calls]).toEqual([2, expect.stringContaining(cause), []]);
});

test("--from-history labels each plan as a person decided it, and collects no decision", async () => {
  const gate = await startGate();
  try {
    const { agent, admin, decide } = gate.server;
    const submit = (plan: string) => agent.post("/runs", { scope: "plan", plan, wait: 20 });
    await submit(safePlan("Undecided"));
    const revoked = await decide(await submit(safePlan("Revoked")), "request_changes", {
      reason: "No rollback.",
    });
    await decide(await submit(riskyPlan("Overruled")), "approve", { reason: "It is safe here." });

    const { stdout } = await gate.box.run(["eval", "--from-history", "--json"], {
      env: models.variables("compatible:keen"),
    });
    const scores = JSON.parse(stdout);
    expect(scores).toMatchObject({ caught: 0, flawed: 1, false_alarms: 1, clean: 1 });
    expect(scores.results[1]).toMatchObject({ name: `${revoked.id} revision 1`, flaw: "No rollback." });
    expect((await admin.get(`/runs/${revoked.id}`)).collected).toBe(false);
  } finally {
    await gate.stop();
  }
});
