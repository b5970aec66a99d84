import type { Page } from "@playwright/test";
import { barOf, expect, expectAccessible, planOf, test } from "./fixture";

const PLAN = "# Move the queue\n\nStop the workers first.\n\nDelete the old queue.\n";

async function comment(page: Page, quote: string, text: string) {
  await planOf(page).getByText(quote).selectText();
  await page.getByRole("button", { name: "Comment", exact: true }).click();
  await page.getByRole("textbox", { name: "Comment" }).fill(text);
  await page.getByRole("button", { name: "Add comment" }).click();
}

test("a lost race says who won and keeps the draft", async ({ page, gate }) => {
  const run = await gate.submit(PLAN);
  await page.goto(`/runs/${run.id}`);
  await comment(page, "Delete the old queue.", "Drain it first.");
  await barOf(page).getByRole("button", { name: "Request changes" }).click();
  await page.getByLabel("Reason").fill("It loses messages.");

  const won = await gate.decide(run, "approve");
  await page.getByRole("dialog").getByRole("button", { name: "Request changes" }).click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText(won.approved_by.name);
  expect((await gate.read(run)).status).toBe("completed");

  await page.reload();
  await expect(barOf(page)).toContainText("has not collected");
  await barOf(page).getByRole("button", { name: "Revoke approval" }).click();
  await expect(page.getByLabel("Reason")).toHaveValue("It loses messages.");
  await page.getByRole("dialog").getByRole("button", { name: "Revoke approval" }).click();
  await expect(planOf(page).getByRole("region", { name: "Finding F2" })).toContainText("Drain it first.");
  expect((await gate.read(run)).decisions[1]).toMatchObject({
    revoked: true,
    comments: [{ text: "Drain it first.", quote: "Delete the old queue." }],
  });
});

test("a plan that changes under its reader is not approved unseen", async ({ page, gate }) => {
  const run = await gate.submit(PLAN);
  await page.goto(`/runs/${run.id}`);
  await comment(page, "Stop the workers first.", "For how long?");
  await barOf(page).getByRole("button", { name: "Approve", exact: true }).click();

  await gate.revise(run, PLAN.replace("Stop the workers", "Wipe the backups"));
  await expect(page.getByText("The plan changed while you read.")).toBeVisible();
  await page.getByRole("dialog").getByRole("button", { name: "Approve" }).click();
  await expect(page.getByText("Your decision was not recorded.")).toBeVisible();
  await page.getByRole("button", { name: "Back to the run" }).click();
  await expect(planOf(page)).not.toContainText("Wipe");
  await expect(barOf(page).getByRole("button")).toHaveText([/Show what changed/]);

  await page.reload();
  await page.getByRole("button", { name: "Show what changed" }).click();
  await expect(page.locator("ins")).toHaveText(["Wipe", "backups"]);
  await expectAccessible(page);
  await page.getByRole("tab", { name: "Plan" }).click();
  await expect(page.getByRole("region", { name: "Comment" })).toContainText("Outdated");
  await page.getByLabel("Revision", { exact: true }).selectOption("1");
  await barOf(page).getByRole("button", { name: "Go to revision 2" }).click();

  await barOf(page).getByRole("button", { name: "Approve", exact: true }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Approve" }).click();
  await expect(barOf(page).getByRole("button", { name: "Revoke approval" })).toBeVisible();
  expect((await gate.read(run)).decisions).toMatchObject([
    { revision: 2, comments: [{ text: "For how long?", quote: "Stop the workers first." }] },
  ]);
});

test("an edit survives a reload, and is what the agent is given", async ({ page, gate }) => {
  const run = await gate.submit(PLAN, { attachments: [{ name: "queue.sql", content: "SELECT 42;" }] });
  await page.goto(`/runs/${run.id}?tab=files`);
  await expect(page.getByText("SELECT 42;")).toBeVisible();
  await barOf(page).getByRole("button", { name: "Edit and approve" }).click();
  await page.getByRole("textbox", { name: "Plan text" }).press("ControlOrMeta+End");
  await page.keyboard.type("Tell the team.");
  await expectAccessible(page);

  await page.reload();
  await barOf(page).getByRole("button", { name: "Continue editing" }).click();
  await page.getByRole("textbox", { name: "Plan text" }).press("ControlOrMeta+Enter");
  await expect(page.getByRole("dialog").locator("ins")).toHaveText("Tell the team.");
  await page.getByRole("dialog").getByRole("button", { name: "Approve" }).click();
  await expect(barOf(page).getByRole("button", { name: "Revoke approval" })).toBeVisible();
  expect(await gate.agent.get(`/runs/${run.id}`)).toMatchObject({ approved_plan: `${PLAN}Tell the team.` });
  expect(await page.evaluate(() => Object.keys(localStorage).filter((key) => key.includes("draft")))).toEqual(
    [],
  );
});

test("a person writes the goal of a request", async ({ page, gate }) => {
  const run = await gate.agent.post("/runs", { scope: "full", request: "Make search faster" });
  await page.goto("/");
  await page.getByLabel("Done when").fill("A search takes under a second\n\nNo result is lost");
  await page.getByRole("button", { name: "Confirm the goal" }).click();
  await expect(page.getByText("No plan yet")).toBeVisible();
  expect((await gate.read(run)).anchor).toMatchObject({
    objective: "Make search faster",
    completion_criteria: ["A search takes under a second", "No result is lost"],
  });
});
