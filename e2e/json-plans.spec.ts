import { barOf, expect, expectAccessible, planOf, test, titleOf } from "./fixture";

const TYPED = `{
  "title": "Close an account",
  "account": 1234567890123456789,
  "step": "Export its invoices to C:\\\\exports",
  "step": "Delete the account"
}`;

test("a pasted JSON plan that parsing would change is kept and shown as typed", async ({ page, gate }) => {
  await page.goto("/");
  await page.getByRole("textbox", { name: "Plan" }).fill(TYPED);
  await page.getByRole("button", { name: "Send for review" }).click();
  await expect(titleOf(page)).toHaveText("Close an account");
  await expect.poll(() => planOf(page).locator("pre").textContent()).toBe(TYPED);
  await expectAccessible(page);

  const [run] = (await gate.agent.get("/runs")).items;
  expect((await gate.agent.get(`/runs/${run.id}/plans/1`)).plan).toBe(TYPED);
});

test("an edit of a JSON plan stays JSON, unless parsing would change it", async ({ page, gate }) => {
  for (const [edit, approved_plan] of [
    ['{"account": 2}', { account: 2 }],
    [TYPED, TYPED],
  ] as const) {
    const run = await gate.submit({ title: "Close an account", account: 1 });
    await page.goto(`/runs/${run.id}`);
    await barOf(page).getByRole("button", { name: "Edit and approve" }).click();
    await page.getByRole("textbox", { name: "Plan text" }).press("ControlOrMeta+a");
    await page.keyboard.insertText(edit);
    await page.getByRole("button", { name: "Review edits" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Approve" }).click();
    await expect(barOf(page).getByRole("button", { name: "Revoke approval" })).toBeVisible();
    expect(await gate.agent.get(`/runs/${run.id}`)).toMatchObject({ approved_plan });
  }
});
