import { readFileSync } from "node:fs";
import { asks, builds, PLANNER, pipeline, proposes } from "@/test/scripted-agents";
import { expect, expectAccessible, rowsOf, test, WITH_REVIEWER } from "./fixture";

test("without a planner, New run says what to set", async ({ page }) => {
  await page.goto("/runs");
  await page.getByRole("button", { name: "New run" }).click();
  await expect(page.getByRole("dialog")).toContainText("Set COUNTERSIGN_PLANNER");
});

test.describe("with a planner", () => {
  test.use({ ...WITH_REVIEWER, variables: { COUNTERSIGN_PLANNER: PLANNER } });

  test("a request becomes questions, a goal, a plan and a document to download", async ({ page, gate }) => {
    gate.models.script(
      pipeline({
        clarifier: ({ material }) =>
          material.has("answers") ? proposes() : asks("Who reads it?", "Who keeps it current?"),
        builder: ({ trace }) => builds(trace, 1),
      }),
    );
    await page.goto("/runs");
    await page.getByRole("button", { name: "New run" }).click();
    await page.getByLabel("What do you need?").fill("We need a restore guide for the orders database");
    await expectAccessible(page);
    await page.getByRole("button", { name: "Start the run" }).click();
    await expect(page.getByLabel("Who reads it?")).toBeVisible();
    const address = page.url();

    await page.goto("/");
    await expect(rowsOf(page)).toContainText("Questions for you");
    await page.getByRole("button", { name: "On-call engineers" }).first().click();
    await expect(page.getByLabel("Who reads it?")).toHaveValue("On-call engineers");
    await expectAccessible(page);
    await page.getByRole("button", { name: "Send the answers" }).click();

    await expect(page.getByLabel("Done when")).toHaveValue("It lists every step of a restore");
    await expect(page.getByText("The run moved while you read")).toHaveCount(0);
    await page.getByLabel("Constraints").fill("One page");
    await expectAccessible(page);
    await page.getByRole("button", { name: "Confirm the goal" }).click();
    await expect
      .poll(() => gate.read({ id: address.split("/").at(-1) }), { timeout: 20_000 })
      .toMatchObject({
        status: "completed",
        anchor: { constraints: ["One page"] },
        questions: [{ answers: ["On-call engineers", null] }],
      });

    await page.goto(address);

    await expect(page.getByRole("region", { name: "guide.md" })).toContainText("Stop the writers");
    await expectAccessible(page);
    const saving = page.waitForEvent("download");
    await page.getByRole("button", { name: "Download", exact: true }).click();
    const file = await saving;
    expect(file.suggestedFilename()).toBe("guide.md");
    expect(readFileSync(await file.path(), "utf8")).toContain("Restore the **newest** backup");
  });
});
