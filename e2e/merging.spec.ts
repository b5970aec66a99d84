import { readFileSync } from "node:fs";
import { BASE, CHECKOUT } from "@/test/sample-evidence";
import { expect, expectAccessible, test, WITH_REVIEWER } from "./fixture";
import { changeOf, FILES, scriptModels, setProject, standingOf, startWork } from "./login-work";

test.use(WITH_REVIEWER);

test("a pull request's run links to it and to its plan, and gives a receipt while its signature counts", async ({
  page,
  gate,
}) => {
  scriptModels(gate);
  const planned = await startWork(gate);
  const pull_request = "https://github.example.com/acme/shop/pull/41";
  const { id } = await gate.agent.post("/runs", {
    scope: "full",
    plan_of: planned.id,
    checkout: CHECKOUT,
    pull_request,
  });
  await gate.agent.post(`/runs/${id}/base`, { base: BASE });
  await gate.agent.post(`/runs/${id}/evidence`, {
    attempt: 1,
    evidence: changeOf([FILES.byAccount, FILES.routes]),
    wait: 20,
  });

  await page.goto(`/runs/${id}`);
  await expect(page.getByRole("link", { name: "Pull request #41 on github.example.com" })).toHaveAttribute(
    "href",
    pull_request,
  );
  async function askForReceipt() {
    await page.getByRole("button", { name: "More for this run" }).click();
    await page.getByRole("menuitem", { name: "Download the receipt" }).click();
  }
  const [download] = await Promise.all([page.waitForEvent("download"), askForReceipt()]);
  expect(JSON.parse(readFileSync(await download.path(), "utf8"))).toEqual(
    await gate.agent.get(`/runs/${id}/receipt`),
  );

  await setProject(gate, { require_trusted_evidence: true });
  await page.reload();
  await expect(standingOf(page)).toContainText(/does not count for a merge.*only from trusted keys/);
  await expectAccessible(page);
  await askForReceipt();
  await expect(page.getByText("so it has no receipt")).toBeVisible();
  await page.getByRole("link", { name: "See that review" }).click();
  await expect(page).toHaveURL(new RegExp(planned.id));
});
