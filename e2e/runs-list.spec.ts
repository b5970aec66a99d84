import type { Page } from "@playwright/test";
import { judgesWork, observedRuns } from "@/test/observed-runs";
import { CHECKOUT, evidence } from "@/test/sample-evidence";
import { expect, expectAccessible, type Gate, test, WITH_REVIEWER } from "./fixture";

test.use(WITH_REVIEWER);

const rowsOf = (page: Page) => page.getByRole("list", { name: "Runs" }).getByRole("link");

async function fill(gate: Gate) {
  gate.models.script(judgesWork);
  const runs = observedRuns(gate);
  const on = (title: string, repository: string, branch: string) => ({
    title,
    checkout: { ...CHECKOUT, repository, branch },
  });
  await gate.submit("# Index the orders\n\nMeasure first.");
  await runs.submit(await runs.start(on("Limit logins", "git@code.example:acme/shop.git", "limit")));
  await runs.start(on("Cache prices", "https://code.example/acme/shop", "main"));
  const signed = await runs.submit(await runs.start(on("Retry mail", "/srv/mail", "<img src=x>")));
  await runs.revoke(signed);
  return runs;
}

test("the list says what happened and where, and its filters live in the address", async ({ page, gate }) => {
  const runs = await fill(gate);
  await page.goto("/runs");
  await expect(rowsOf(page)).toHaveText([
    /Retry mail.*srv\/mail.*<img src=x>.*Not signed.*Signature revoked/,
    /Cache prices.*acme\/shop.*main.*Building/,
    /Limit logins.*acme\/shop.*limit.*Signed.*Checks passed/,
    /Index the orders.*Planned/,
  ]);
  await expectAccessible(page);

  await page.getByLabel("Repository").selectOption("code.example/acme/shop");
  await expect(rowsOf(page)).toHaveText([/Cache prices/, /Limit logins/]);
  await page.getByLabel("Progress").selectOption("Signed");
  await page.getByLabel("Branch").fill("limit");
  await expect(page).toHaveURL(/repository=code.example.*acme.*shop&progress=signed&branch=limit/);
  await page.reload();
  await expect(rowsOf(page)).toHaveText([/Limit logins/]);
  await expect(page.getByLabel("Repository").getByRole("option")).toHaveCount(3);

  const { items } = await gate.agent.get("/runs?progress=signed");
  await runs.revoke(await gate.admin.get(`/runs/${items[0].id}/work`));
  await page.getByRole("button", { name: "Clear the filters" }).click();
  await expect(rowsOf(page)).toHaveCount(4);
  await expect(page.getByLabel("Branch")).toHaveValue("");
});

test("on a phone the filters open on request, and nothing is wider than the screen", async ({
  page,
  gate,
}) => {
  await fill(gate);
  await page.setViewportSize({ width: 360, height: 740 });
  await page.goto("/runs?progress=building");
  await expect(rowsOf(page)).toHaveText([/Cache prices/]);
  await page.getByRole("button", { name: "Filters (1)" }).click();
  await page.getByLabel("Progress").selectOption("Not signed");
  await expect(rowsOf(page)).toHaveText([/Retry mail/]);
  await expectAccessible(page);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});

test("a purge names the run that repeated its verdict, and takes it along on request", async ({
  page,
  gate,
}) => {
  gate.models.script(judgesWork);
  const runs = observedRuns(gate);
  const first = await runs.submit(await runs.start({ title: "First try" }), evidence("flawed"));
  await runs.submit(await runs.start({ title: "Second try" }), evidence("flawed"));
  await page.goto(`/runs/${first.id}`);
  await page.getByRole("button", { name: "Purge this run" }).click();
  await expect(page.getByRole("list", { name: "Other runs" })).toContainText("Second try");
  await page.getByLabel("Also purge 1 other run").check();
  await page.getByLabel("Reason").fill("It held a password.");
  await page.getByLabel("I understand").check();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Purge", exact: true }).click();
  await expect(page.getByText("No runs yet")).toBeVisible();
});
