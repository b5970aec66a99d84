import { expect, expectAccessible, test } from "./fixture";

test("an admin purges a run from its page", async ({ page, gate }) => {
  const run = await gate.submit("# Holds a secret\n\nUse it.");
  await page.goto(`/runs/${run.id}`);
  await page.getByRole("button", { name: "Purge this run" }).click();
  await page.getByLabel("Reason").fill("It held a password.");
  await page.getByLabel("I understand").check();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Purge", exact: true }).click();
  await expect(page.getByText("No runs yet")).toBeVisible();
  expect((await gate.admin.get(`/runs/${run.id}/tombstone`)).reason).toBe("It held a password.");
});
