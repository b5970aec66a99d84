import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test as base, expect } from "@playwright/test";
import { startMockModels } from "@/test/harness/models";
import { startDemoProcess } from "@/test/harness/processes";
import { barOf, planOf, titleOf } from "./fixture";

/** The demo, started by someone whose environment is set up for real work. It must touch none of that. */
const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  baseURL: async ({}, use) => {
    const [real, temporary] = ["real-", "temporary-"].map((name) => mkdtempSync(join(tmpdir(), name)));
    const vendors = await startMockModels();
    const demo = await startDemoProcess({
      ...vendors.variables("openai:gpt-real"),
      DATABASE_URL: `postgresql://${new URL(vendors.url).host}/real`,
      COUNTERSIGN_URL: vendors.url,
      COUNTERSIGN_DATA: real,
      AGENT_TEAM_MAX_REVIEW_ROUNDS: "1",
      TMPDIR: temporary,
    });
    await use(demo.url);
    expect(await demo.stop("SIGINT")).toMatchObject({ exitCode: 0, stderr: "" });
    expect([vendors.calls, readdirSync(real), readdirSync(temporary)]).toEqual([[], [], []]);
    await vendors.close();
    for (const folder of [real, temporary]) rmSync(folder, { recursive: true });
  },
});

test("a visitor takes the tour and decides the alarm, with every other host blocked", async ({
  page,
  baseURL,
}) => {
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on(
    "console",
    (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()),
  );
  await page.context().route(
    ({ origin }) => origin !== baseURL,
    (route) => {
      faults.push(route.request().url());
      return route.abort();
    },
  );
  const demo = page.getByRole("complementary", { name: "Demo" });
  const main = page.getByRole("main");
  const press = (name: string | RegExp) => demo.getByRole("button", { name, exact: true }).click();
  async function nextStop(shows: string) {
    await press(/^(Next|Take the)/);
    await expect(main.getByText(shows).first()).toBeVisible();
    await expect(demo).toContainText("scripted models");
  }

  await page.goto("/");
  await nextStop("Yen prices would be multiplied by 100");
  await expect(planOf(page)).toContainText("round(price * 100)");
  await nextStop("ISO 4217");

  await nextStop("Every customer is signed out");
  await barOf(page)
    .getByRole("button", { name: /^Approve/ })
    .click();
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("textbox").fill("A leak is not planned work.");
  await dialog.getByRole("button", { name: /^Approve/ }).click();
  await expect(dialog).toBeHidden();
  expect((await (await page.request.get("/api/v1/inbox")).json()).items).toEqual([]);

  await nextStop("Erase from search");
  await expect(titleOf(page)).toHaveText("Erase a customer from every system");
  await press("Pause");
  const narration = demo.getByRole("link", { name: /^Paused/ });
  const said = await narration.innerText();
  await press("Step");
  await expect(narration).not.toHaveText(said);

  await nextStop("only the first was searched");
  await nextStop("The brief now names all four");
  await nextStop("locked snapshots cannot be edited");
  await nextStop("Point the dashboards at the hashed column");
  await press("Next");
  await expect(main).toContainText("scripted-reviewer");
  await press("Finish");

  await press("Reset");
  await expect(demo.getByRole("button", { name: /^Take the/ })).toBeVisible({ timeout: 45_000 });
  await expect(main.getByText("Replace the leaked session key").first()).toBeVisible();
  expect(faults).toEqual([]);
});
