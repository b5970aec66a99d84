import { test as bare } from "@playwright/test";
import { refuse, status } from "@/test/harness/models";
import {
  barOf,
  expect,
  expectAccessible,
  planOf,
  RISK,
  rowsOf,
  startSite,
  test,
  titleOf,
  WITH_REVIEWER,
} from "./fixture";

bare("the printed link makes the first admin once, and signing in stays on the site", async ({ page }) => {
  const site = await startSite();
  try {
    const link = /\S+\/welcome#\S+/.exec(site.printed)[0];
    await page.goto(site.url);
    await expect(page.getByText("There are no accounts yet.")).toBeVisible();
    await expectAccessible(page);

    await page.goto(link);
    await page.getByLabel("Name").fill("First Admin");
    await page.getByLabel("Email").fill("first@example.com");
    await page.getByLabel("Password").fill("a long password");
    await expectAccessible(page);
    await page.getByRole("button", { name: "Create account" }).click();
    await expect(titleOf(page)).toHaveText("Send your first plan");
    await expectAccessible(page);

    await page.getByRole("textbox", { name: "Plan" }).fill("# Pasted plan\n\nOne step.");
    await page.getByRole("button", { name: "Send for review" }).click();
    await expect(planOf(page)).toContainText("One step.");

    const drafts = () => page.evaluate(() => Object.values(localStorage).join());
    await barOf(page).getByRole("button", { name: "Request changes" }).click();
    await page.getByLabel("Reason").fill("Half a thought");
    await page.keyboard.press("Escape");
    expect(await drafts()).toContain("Half a thought");
    await page.getByRole("button", { name: "Account" }).click();
    await page.getByRole("menuitem", { name: "Sign out" }).click();
    await expect(titleOf(page)).toHaveText("Sign in");
    expect(await drafts()).not.toContain("Half a thought");
    await page.goto(link);
    await expect(titleOf(page)).toHaveText("This link does not work");

    await page.goto(`${site.url}/sign-in?next=//elsewhere.invalid/`);
    await page.getByLabel("Email").fill("first@example.com");
    await page.getByLabel("Password").fill("the wrong password");
    await page.keyboard.press("Enter");
    await expect(page.getByText("do not match")).toBeVisible();
    await page.getByLabel("Password").fill("a long password");
    await page.keyboard.press("Enter");
    await expect(titleOf(page)).toHaveText("Pasted plan");
    expect(new URL(page.url()).origin).toBe(site.url);
  } finally {
    await site.stop();
  }
});

test("with no reviewer, a plan goes straight to the inbox, which says why", async ({ page, gate }) => {
  await page.goto("/");
  await expect(page.getByText("No reviewer is configured.")).toBeVisible();
  gate.write("plan.md", "# Add a column\n");
  const waiting = gate.command("review", "plan.md");

  await expect(rowsOf(page)).toHaveText([/Add a column.*No reviewer configured/]);
  await expect(page).toHaveTitle("(1) Inbox · Countersign");
  await barOf(page).getByRole("button", { name: "Reject" }).click();
  await page.getByLabel("Reason").fill("Not this quarter.");
  await page.getByRole("dialog").getByRole("button", { name: "Reject" }).click();
  expect(await waiting).toMatchObject({ exitCode: 4, stdout: expect.stringContaining("Not this quarter.") });
});

test.describe("with a reviewer", () => {
  test.use(WITH_REVIEWER);

  test("three refusals park a plan, a person approves it, and the waiting command exits 0", async ({
    page,
    gate,
  }) => {
    await page.goto("/");
    await expect(titleOf(page)).toHaveText("Send your first plan");
    const review = (when: string, ...flags: string[]) => {
      gate.write("plan.md", `# Retire the old orders\n\nCopy the rows ${when}.\n\nThen ${RISK}.\n`);
      return gate.command("review", "plan.md", "--author", "claude-scripted", ...flags);
    };

    expect(await review("today")).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining("No way back"),
    });
    expect((await review("tonight", "--rebut", "F1=There is a nightly backup.")).exitCode).toBe(1);
    expect(gate.models.calls[1].prompt).toContain("No way back");
    const waiting = review("tomorrow");

    await expect(rowsOf(page)).toHaveText([/Retire the old orders.*No agreement/]);
    await expect(page.getByRole("tab", { selected: true })).toContainText("Disagreement");
    await expect(page.getByRole("region", { name: "Finding F1" })).toContainText(
      "There is a nightly backup.",
    );
    await expect(page.locator("del")).toHaveText("tonight");
    await expect(page.locator("ins")).toHaveText("tomorrow");
    await expectAccessible(page);

    await page.getByRole("button", { name: "Show in plan" }).first().click();
    await expect(planOf(page).locator("mark")).toHaveText(RISK);
    await expect(planOf(page).getByRole("region", { name: "Finding F1" })).toBeFocused();
    await expectAccessible(page);
    await page.getByRole("button", { name: "Waive F2" }).click();
    await page.getByLabel("Reason").fill("The same as F1.");
    await page.keyboard.press("ControlOrMeta+Enter");
    await expect(barOf(page)).toContainText("waives 2 open findings");

    await page.getByRole("tab", { name: "Review" }).click();
    await expect(page.getByRole("listitem", { name: "Round 2" })).toContainText("The same as F1.");
    await expectAccessible(page);
    await page.getByRole("button", { name: "Prompt and reply" }).first().click();
    await expect(page.getByRole("dialog")).toContainText('"verdict":"request_changes"');
    await page.keyboard.press("Escape");

    await barOf(page).getByRole("button", { name: "Approve", exact: true }).click();
    await page.getByLabel("Reason").fill("The backup is enough.");
    await expectAccessible(page);
    await page.getByRole("dialog").getByRole("button", { name: "Approve" }).click();
    expect((await waiting).exitCode).toBe(0);
    await expect(page.getByText("Nothing needs a person")).toBeVisible();

    await page.getByRole("radio", { name: "Done" }).click();
    await expect(barOf(page)).toContainText("The agent has collected the decision.");
    await page.getByRole("link", { name: "Runs", exact: true }).click();
    await expect(page.getByRole("list", { name: "Runs" })).toContainText("Approved");
    await expectAccessible(page);
  });

  test("a verdict that comes after a person's decision is shown as late", async ({ page, gate }) => {
    let answer: (reply: object) => void;
    gate.models.script(
      () =>
        new Promise((resolve) => {
          answer = resolve;
        }),
    );
    const run = await gate.submit("# Decided early", { wait: 0 });
    await expect.poll(() => gate.models.calls.length).toBe(1);
    await gate.decide(run, "approve");
    await page.goto(`/runs/${run.id}?tab=review`);

    answer(refuse("Too late"));
    await expect(page.getByRole("listitem", { name: "Late verdict" })).toContainText("No effect");
    await expect(barOf(page).getByRole("button", { name: "Revoke approval" })).toBeVisible();
  });

  test("an outage shows its cause, and can be decided on a phone", async ({ page, gate }) => {
    gate.models.script(() => status(401, {}, "Incorrect API key"));
    const run = await gate.submit("# Held by an outage", { wait: 0 });
    await page.setViewportSize({ width: 390, height: 780 });
    await page.goto("/");
    await rowsOf(page).click();
    await expect(page.getByText("Incorrect API key")).toBeVisible();
    await expectAccessible(page);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);

    await barOf(page).getByRole("button", { name: "Approve" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Approve" }).click();
    await expect(page.getByText("Nothing needs a person")).toBeVisible();
    expect((await gate.read(run)).status).toBe("completed");
  });
});
