import { barOf, expect, expectAccessible, planOf, test, titleOf } from "./fixture";

test("a read-only link shows one run live to a stranger, until it is revoked", async ({
  page,
  gate,
  browser,
}) => {
  const anchor = { objective: "Move the orders", completion_criteria: ["They are moved"] };
  const run = await gate.submit("# Move the orders\n\nCopy them first.", { scope: "full", anchor });
  await page.goto(`/runs/${run.id}`);
  await expect(page.getByRole("complementary", { name: "Demo" })).toHaveCount(0);
  await page.getByRole("button", { name: "Share this run" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Who it is for").fill("Auditors");
  await dialog.getByRole("button", { name: "Create link" }).click();
  const link = await dialog.locator("code").innerText();
  await expectAccessible(page);

  const stranger = await (await browser.newContext()).newPage();
  const sent: string[] = [];
  stranger.on("request", (request) =>
    sent.push(request.url().split("#")[0], request.headers().referer ?? ""),
  );
  await stranger.goto(link);
  await expect(titleOf(stranger)).toHaveText("Move the orders");
  await expect(planOf(stranger)).toContainText("Copy them first.");
  await expect(barOf(stranger).getByRole("button")).toHaveCount(0);
  await expect(stranger.getByRole("button", { name: /Share|Purge/ })).toHaveCount(0);
  await expect(stranger.getByRole("link", { name: "Runs" })).toHaveCount(0);
  await expectAccessible(stranger);

  await gate.decide(run, "approve");
  await expect(stranger.getByText("Revision 1 approved by")).toBeVisible();
  expect((await gate.read(run)).collected).toBe(false);
  await stranger.getByRole("tab", { name: "Tasks" }).click();
  const brief = { ...anchor, objective: "Copy the rows", reason: "First step", expected_outputs: ["A copy"] };
  await gate.agent.post(`/traces/${run.root_trace_id}/children`, { children: [{ brief }] });
  await stranger.getByRole("treeitem", { name: /Copy the rows/ }).click();
  await stranger.keyboard.press("Escape");
  await stranger.reload();
  await expect(stranger.getByRole("treeitem", { name: /Copy the rows/ })).toBeVisible();
  await expect(stranger.getByRole("button", { name: /Stop|Rewind/ })).toHaveCount(0);

  await dialog.getByRole("button", { name: "Revoke" }).click();
  await expect(stranger.getByRole("heading", { name: "This link does not work" })).toBeVisible();
  await expect(stranger.getByText("Move the orders")).toHaveCount(0);
  expect(sent.join()).not.toContain("csl_");
  await stranger.context().close();
});
