import { expect, expectAccessible, planOf, RISK, test, WITH_REVIEWER } from "@/e2e/fixture";
import { DEFAULT_PROJECT } from "@/test/team";

test.use(WITH_REVIEWER);

test("a figure opens its runs, and a cost is unknown until an admin enters prices", async ({
  page,
  gate,
}) => {
  await page.goto("/insights");
  await expect(page.getByText("No runs match")).toBeVisible();
  await gate.submit("# Add a column", { author: { model: "claude-scripted" } });
  await gate.decide(await gate.submit(`# Tidy up\n\nThen ${RISK}.`), "approve", { reason: "It is a copy." });
  await page.reload();

  const glance = page.getByRole("region", { name: "At a glance" });
  const overruled = glance.getByRole("link", { name: "Refusals overruled" });
  await expect(overruled).toContainText("100%1 of 1 · 21–100%");
  await expect(glance.getByRole("link", { name: "Cost per plan" })).toContainText("Unknown");
  await expectAccessible(page);

  await overruled.click();
  await page.reload();
  await expect(page.getByRole("list", { name: "Runs" }).getByRole("link")).toHaveText([/Tidy up/]);
  await expectAccessible(page);
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "Prices and spot checks" }).click();
  await page.getByLabel(/Price of .* input/).fill("2");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("both prices, or neither")).toBeVisible();
  await expectAccessible(page);
  await page.getByLabel(/Price of .* output/).fill("8");
  await page.getByLabel("Spot checks, in percent").fill("12.5");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(glance.getByRole("link", { name: "Cost per plan" })).toContainText("$0.00");
  expect((await gate.admin.get(`/projects/${DEFAULT_PROJECT}/settings`)).settings.spot_check_percent).toBe(
    12.5,
  );

  await page.getByRole("combobox", { name: "Author" }).selectOption("Author not stated");
  await expect(page.getByRole("link", { name: "1 run", exact: true })).toBeVisible();
});

test("a spot check hides the verdict until it is answered, and disagreeing can revoke it", async ({
  page,
  gate,
}) => {
  await gate.admin.post(`/projects/${DEFAULT_PROJECT}/settings`, { spot_check_percent: 100 });
  await gate.submit(`# Tidy up\n\nThen ${RISK}.`);
  const run = await gate.submit("# Add a column\n\nSkip the backup.");
  await page.goto("/checks");
  await expect(planOf(page)).toContainText("Skip the backup.");
  expect(await page.content()).not.toMatch(new RegExp(`${run.id}|gpt-scripted|The plan is sound`));
  await expectAccessible(page);

  await page.keyboard.press("r");
  await expect(page.getByText("The model disagrees.")).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Revoke approval" }).click();
  await page.getByLabel("What must change").fill("Back up first.");
  await page.getByRole("dialog").getByRole("button", { name: "Revoke approval" }).click();
  await expect(page.getByRole("button", { name: "Revoke approval" })).toHaveCount(0);
  expect(await gate.read(run)).toMatchObject({ status: "active", approved_revision: null });

  await page.getByRole("button", { name: "Next" }).click();
  await expect(planOf(page)).toContainText(RISK);
  await page.keyboard.press("r");
  await expect(page.getByText("The model agrees.")).toBeVisible();
  await page.getByRole("button", { name: "Done" }).click();
  await page.getByRole("link", { name: "See the agreement" }).click();
  await expect(page.getByRole("link", { name: "Spot checks that agree" })).toContainText("50%1 of 2");
});
