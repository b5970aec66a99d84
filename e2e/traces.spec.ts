import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import type { Json } from "@/test/harness/caller";
import { ANCHOR, brief, report, SUGGESTS_TASK } from "@/test/work";
import { barOf, expect, expectAccessible, type Gate, planOf, rowsOf, test, WITH_REVIEWER } from "./fixture";

const AUTHOR = { model: "claude-scripted" };
const GUESS = "It looks fine to me.";

const treeOf = (page: Page) => page.getByRole("tree", { name: "Tasks" });
const rowOf = (page: Page, title: string) => treeOf(page).getByRole("treeitem", { name: title });
const panelOf = (page: Page) => page.getByRole("region", { name: "Task", exact: true });
const buttonOf = (page: Page, name: string) => panelOf(page).getByRole("button", { name, exact: true });

/** The scripted validator finds no criterion met by a report that only guesses. */
function scriptValidator(gate: Gate) {
  gate.models.script(({ prompt }) => {
    const met = !/BEGIN claimed: the agent's report>>>\n[^\n]*It looks fine to me/.test(prompt);
    const count = Number(/completion criteria, (\d+) in all/.exec(prompt)[1]);
    const evidence = met ? "The timing table shows it." : "No timing was attached.";
    const criteria = Array.from({ length: count }, (_, index) => ({ index: index + 1, met, evidence }));
    return {
      reason: met ? "All is shown." : "Nothing is shown.",
      criteria,
      constraints: [],
      issues: [],
      retry_from: null,
    };
  });
}

/** An orchestrator that works on a new `tasks` run. */
async function startWork(gate: Gate) {
  const run = await gate.agent.post("/runs", { scope: "tasks", anchor: ANCHOR, author: AUTHOR });
  const read = (trace: Json) => gate.agent.get(`/traces/${trace.id}`);
  return {
    run,
    read,
    root: { id: run.root_trace_id },
    async delegate(parent: Json, ...objectives: string[]) {
      const children = objectives.map((objective) => ({ brief: brief(objective) }));
      return (await gate.agent.post(`/traces/${parent.id}/children`, { children })).children;
    },
    async report(trace: Json, fields: object = {}, { outcome = "satisfied", wait = 20 } = {}) {
      const { attempt } = await read(trace);
      return gate.agent.post(`/traces/${trace.id}/report`, {
        attempt,
        report: report(outcome, fields),
        wait,
      });
    },
    async review(child: Json, decision: string) {
      const { attempt, parent_trace_id } = await read(child);
      const review = { child_trace_id: child.id, attempt, decision, reason: "Checked" };
      return gate.agent.send("POST", `/traces/${parent_trace_id}/reviews`, review);
    },
    async takeAction(parent: Json) {
      const [action] = (await read(parent)).next_actions;
      return (await gate.agent.post(`/traces/${parent.id}/actions/${action.id}`)).children[0];
    },
  };
}

async function confirm(page: Page, action: string, reason: string) {
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Reason").fill(reason);
  await dialog.getByRole("button", { name: action, exact: true }).click();
  await expect(dialog).toBeHidden();
}

test.describe("with a validator", () => {
  test.use(WITH_REVIEWER);

  test("a three-level run: a failed validation, a revised brief, an overrule, a rewind, completion", async ({
    page,
    gate,
  }) => {
    scriptValidator(gate);
    const work = await startWork(gate);
    const [profile] = await work.delegate(work.root, "Profile the import");
    await page.goto(`/runs/${work.run.id}`);
    await expect(rowOf(page, "Profile the import")).toContainText("Running");
    const [parser, index] = await work.delegate(profile, "Time the parser", "Time the index");
    await expect(rowOf(page, "Time the parser")).toHaveAttribute("aria-level", "3");

    await test.step("a failed validation is shown beside its criterion, and blocks the run", async () => {
      await work.report(parser, { summary: GUESS });
      await page.getByRole("button", { name: "What is blocking" }).click();
      const first = page.getByRole("listbox", { name: "Blocking tasks" }).getByRole("option").first();
      await expect(first).toContainText("Time the parserIts parent's review");
      await first.click();
      await expect(panelOf(page).getByRole("list", { name: "Done when" })).toHaveText(
        /The slow step is named\s*Not met\s*No timing was attached/,
      );
      await expect(panelOf(page)).toContainText("Another family");
      await expectAccessible(page);
      await buttonOf(page, "Prompt and reply").click();
      await expect(page.getByRole("dialog")).toContainText('"met":false');
      await page.keyboard.press("Escape");
      await page.getByRole("button", { name: "What is blocking" }).click();
    });

    await test.step("the brief is revised in a form, and shown as a diff", async () => {
      await buttonOf(page, "Send back").click();
      await page.getByLabel("Change the brief").check();
      await page.getByRole("button", { name: "Add to Done when" }).click();
      await page.getByRole("textbox", { name: "Done when 2" }).fill("Three runs are timed");
      await expectAccessible(page);
      await confirm(page, "Send back", "Measure it.");
      await expect(rowOf(page, "Time the parser")).toContainText("Sent back");
      const resumed = await work.takeAction(profile);
      expect(resumed.task_brief.completion_criteria).toEqual([
        "The slow step is named",
        "Three runs are timed",
      ]);
      expect(resumed.feedback.reason).toBe("Measure it.");
      await page.getByRole("tab", { name: "Brief v2" }).click();
      await expect(page.getByRole("region", { name: "Changes" })).toContainText(
        /\+ 1 line.*Three runs are timed/s,
      );
      await work.report(parser);
      await work.review(parser, "ASCEND");
      await page.getByRole("tab", { name: "History" }).click();
      await expect(panelOf(page).locator("summary", { hasText: /^Attempt/ })).toHaveText([
        /Attempt 2Validation passedAccepted/,
        /Attempt 1Validation failedSent back/,
      ]);
      await page.getByRole("tab", { name: "Result" }).click();
    });

    await test.step("a person overrules and accepts in one step", async () => {
      await work.report(index, { summary: GUESS });
      await rowOf(page, "Time the index").click();
      await buttonOf(page, "Overrule and accept").click();
      await confirm(page, "Overrule and accept", "I saw the timing myself.");
      await expect(rowOf(page, "Time the index")).toContainText("Accepted");
      await expect(page.getByRole("region", { name: "Validation" })).toContainText(
        /I saw the timing myself.*Overruled.*No timing was attached/s,
      );
    });

    await test.step("the timeline shows the past, and rewinds to it", async () => {
      await work.delegate(profile, "Rewrite it all");
      await page.getByRole("tab", { name: "Timeline" }).click();
      await expect(rowOf(page, "Rewrite it all")).toBeVisible();
      // The tree can be ahead of the list, and choosing the list's newest event means "now".
      await expect(page.getByRole("option", { selected: true, name: "delegated 1 task" })).toBeVisible();
      await page.getByRole("option", { name: "reviewed the report: accept" }).last().click();
      await expect(rowOf(page, "Rewrite it all")).toBeHidden();
      await expectAccessible(page);
      await page.getByRole("button", { name: "Rewind to here" }).click();
      await expect(page.getByRole("region", { name: "What would change" })).toContainText(
        /Abandons 1 task.*Rewrite it all/s,
      );
      await expectAccessible(page);
      await confirm(page, "Rewind", "A rewrite is out of scope.");
      await expect(rowOf(page, "Rewrite it all")).toContainText("Abandoned");
    });

    await test.step("the run completes, and the graph folds and replays", async () => {
      await work.report(profile);
      await work.review(profile, "ASCEND");
      await work.report(work.root);
      await expect(page.getByText("Completed", { exact: true })).toBeVisible();
      await page.getByRole("tab", { name: "Graph" }).click();
      const graph = page.getByRole("region", { name: "Graph" });
      const card = graph.getByRole("button", { name: /^Time the parser/ });
      await expect(card).toContainText("Accepted");
      await expectAccessible(page);
      await page.getByLabel("Sequence").fill("1");
      await expect(card).toBeHidden();
      await page.getByLabel("Events a second").selectOption("25");
      await page.getByRole("button", { name: "Replay the run" }).click();
      await expect(page.getByRole("button", { name: "Back to now" })).toBeHidden();
      await expect(card).toContainText("Accepted");
      await graph.getByRole("button", { name: "3 tasks below Profile the import" }).click();
      await expect(card).toBeHidden();
    });
  });

  test("a draft survives a lost race, a bound is raised, and an unfinished root is passed", async ({
    page,
    gate,
  }) => {
    scriptValidator(gate);
    const work = await startWork(gate);
    const [child] = await work.delegate(work.root, "Time the parser");
    await work.report(child, { summary: GUESS });
    await page.goto(child.url);
    await buttonOf(page, "Fail").click();
    await page.getByLabel("Reason").fill("My own words");
    await work.review(child, "REVISE_CHILD");
    await expect(page.getByRole("dialog").getByRole("alert")).toContainText("It is now sent back.");
    await expect(page.getByRole("dialog").getByRole("button", { name: "Fail" })).toBeDisabled();

    for (let attempt = 2; attempt <= 4; attempt++) {
      await work.takeAction(work.root);
      await work.report(child, { summary: GUESS });
      await work.review(child, "REVISE_CHILD");
    }
    await page.reload();
    await buttonOf(page, "Send back").click();
    await expect(page.getByLabel("Reason")).toHaveValue("My own words");
    await page.keyboard.press("Escape");
    await buttonOf(page, "Grant more").click();
    await page.getByRole("button", { name: "Grant", exact: true }).click();
    await expect(panelOf(page)).not.toContainText("Too many revisions");
    expect((await work.review(child, "REVISE_CHILD")).status).toBe(200);

    await work.takeAction(work.root);
    await buttonOf(page, "Stop the task").click();
    await confirm(page, "Stop the task", "Enough.");
    await work.review(child, "FAIL");
    await work.report(work.root, { summary: GUESS }, { outcome: "partial", wait: 0 });
    await expect(page.getByText("Work unfinished")).toBeVisible();
    await page.goto(`/runs/${work.run.id}`);
    await expect(barOf(page).getByRole("button", { name: "Resume" })).toBeVisible();
    await buttonOf(page, "Pass the result").click();
    await confirm(page, "Pass the result", "Good enough.");
    expect((await gate.read(work.run)).status).toBe("completed");
  });
});

test("a person validates and decides from the inbox, where a run's tasks are grouped", async ({
  page,
  gate,
}) => {
  const work = await startWork(gate);
  const [parser, index] = await work.delegate(work.root, "Time the parser", "Time the index");
  const content = "# Timings\n\nThe parser takes **4 s**.\n";
  await gate.agent.post(`/traces/${parser.id}/context`, {
    content,
    source: "out/timings.md",
    kind: "document",
    summary: "The timings",
  });
  await work.report(parser, SUGGESTS_TASK, { wait: 0 });
  await gate.submit("# Another run's plan\n\nOne step.");
  await work.report(index, {}, { wait: 0 });

  await page.goto("/");
  await expect(rowsOf(page)).toHaveText([/Time the parser/, /Time the index/, /Another run's plan/]);
  await page.getByRole("tab", { name: "Documents" }).click();
  await page.getByRole("button", { name: "The timings" }).click();
  await expect(page.getByRole("article").locator("strong")).toHaveText("4 s");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Download" }).click(),
  ]);
  expect([download.suggestedFilename(), readFileSync(await download.path(), "utf8")]).toEqual([
    "timings.md",
    content,
  ]);
  await page.keyboard.press("Escape");
  await expectAccessible(page);

  await buttonOf(page, "Accept").click();
  await page.getByRole("radio", { name: "Accept with the follow-up" }).check();
  await page.getByLabel("Objective").fill("Look closer at the lexer");
  await confirm(page, "Accept with the follow-up", "The table shows it.");
  expect((await work.takeAction(work.root)).title).toBe("Look closer at the lexer");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Time the index");
  await page.keyboard.press("f");
  await confirm(page, "Fail", "Not needed.");
  expect(await work.read(index)).toMatchObject({ status: "failed", validation: "failed" });
});

test("a wide tree is windowed, and is walked by link, keys and search", async ({ page, gate }) => {
  const work = await startWork(gate);
  const wide = await work.delegate(
    work.root,
    ...Array.from({ length: 1000 }, (_, index) => `File ${index + 1}.`),
  );
  const [leaf] = await work.delegate(wide[899], "The needle");
  const selected = treeOf(page).getByRole("treeitem", { selected: true });

  await page.goto(leaf.url);
  await expect(selected).toContainText("The needle");
  await expect(selected).toBeInViewport();
  expect(await treeOf(page).getByRole("treeitem").count()).toBeLessThan(50);

  await treeOf(page).press("ArrowLeft");
  await expect(selected).toHaveAttribute("aria-posinset", "900");
  await treeOf(page).press("ArrowLeft");
  await expect(selected).toHaveAttribute("aria-expanded", "false");
  await treeOf(page).press("End");
  await expect(selected).toContainText("File 1000.");
  await expect(page).toHaveURL(wide[999].url);

  await treeOf(page).press("Home");
  await expect(selected).toHaveAttribute("aria-level", "1");

  // Rows that take over the elements of others come to be read in the order in which they are seen.
  await treeOf(page).hover();
  await page.mouse.wheel(0, 600);
  await expect(rowOf(page, "File 20.")).toBeInViewport();
  await expect(treeOf(page).getByRole("treeitem").first()).toContainText("File 10.");
  await expect(treeOf(page).getByRole("treeitem").nth(10)).toContainText("File 20.");

  await page.getByLabel("Search the tasks").fill("needle");
  await expect(page.getByRole("listbox", { name: "Matching tasks" }).getByRole("option")).toHaveText([
    /The needle/,
  ]);
  await page.getByLabel("Tasks to show").selectOption("Failed");
  await expect(page.getByText("No task matches")).toBeVisible();
});

test("a full run keeps its plan as a tab, and its approval can be revoked from the tree", async ({
  page,
  gate,
}) => {
  const run = await gate.submit("# Speed up the import\n\nProfile it first.", {
    scope: "full",
    anchor: ANCHOR,
  });
  await gate.decide(run, "approve");
  await gate.agent.post(`/traces/${run.root_trace_id}/children`, {
    children: [{ brief: brief("Profile the import") }],
  });

  await page.goto(`/runs/${run.id}`);
  await expect(rowOf(page, "Profile the import")).toBeVisible();
  await barOf(page).getByRole("button", { name: "Revoke approval" }).click();
  await confirm(page, "Revoke approval", "The plan misses the index.");
  await rowOf(page, "Profile the import").click();
  await expect(panelOf(page)).toContainText("the plan's approval was withdrawn");
  await page.getByRole("tab", { name: "Plan" }).click();
  await expect(planOf(page)).toContainText("Profile it first.");
});

test("tasks that arrive above the screen move nothing on it", async ({ page, gate }) => {
  const work = await startWork(gate);
  const steps = await work.delegate(
    work.root,
    ...Array.from({ length: 80 }, (_, index) => `Step ${index + 1}.`),
  );
  await work.delegate(steps[0], "An early child");
  await page.goto(`/runs/${work.run.id}`);
  await expect(rowOf(page, "An early child")).toBeVisible();
  await treeOf(page).evaluate((tree) => tree.scrollTo({ top: 200 }));
  await expect(rowOf(page, "An early child")).not.toBeInViewport();
  const before = await rowOf(page, "Step 10.").boundingBox();

  await work.delegate(steps[0], "A late child");

  await expect(rowOf(page, "A late child")).toBeAttached();
  expect(await rowOf(page, "Step 10.").boundingBox()).toEqual(before);
});
