import type { Page } from "@playwright/test";
import { disputed } from "@/test/escalation";
import { ADMIN } from "@/test/harness/caller";
import { approve, status } from "@/test/harness/models";
import { type Receivers, startReceivers } from "@/test/receivers";
import {
  barOf,
  test as base,
  dropSession,
  expect,
  expectAccessible,
  RISK,
  rowsOf,
  titleOf,
  WITH_REVIEWER,
} from "./fixture";

const test = base.extend<{ receivers: Receivers }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  receivers: async ({}, use) => {
    const receivers = await startReceivers();
    await use(receivers);
    await receivers.close();
  },
  variables: ({ receivers }, use) => use({ ...receivers.variables, COUNTERSIGN_PRIVATE_CHANNELS: "on" }),
});
test.use(WITH_REVIEWER);

const headerOf = (page: Page) => page.getByRole("region", { name: "Escalation" });
const press = (within: Pick<Page, "getByRole">, name: string | RegExp) =>
  within.getByRole("button", { name }).click();

test("from an alarm to a decision on a phone", async ({ page, gate, receivers }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await dropSession(page);
  const run = await gate.submit(`# Tidy the orders\n\nThen ${RISK}.`, { max_review_rounds: 1, wait: 0 });
  await expect.poll(() => receivers.mails).toHaveLength(1);

  await page.goto(/Acknowledge:\n(\S+)/.exec(receivers.mails[0].text)[1]);
  await expect(titleOf(page)).toHaveText("No agreement");
  await expectAccessible(page);
  expect((await gate.admin.get("/inbox")).items).toMatchObject([{ acknowledged_at: null }]);
  await press(page, /^Acknowledge as/);
  await expect(titleOf(page)).toHaveText("Acknowledged");

  await page.getByRole("link", { name: "Open and decide" }).click();
  await page.getByLabel("Email").fill(ADMIN.email);
  await page.getByLabel("Password").fill(ADMIN.password);
  await press(page, "Sign in");
  await expect(page.getByRole("tab", { name: /Disagreement/ })).toHaveAttribute("aria-selected", "true");
  await expect(headerOf(page)).toContainText("Acknowledged by you");
  await expect(headerOf(page)).toContainText("Delivered on 3 of 3 channels");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  await expectAccessible(page);

  await expect(page.getByRole("link", { name: "Settings" })).toBeInViewport({ ratio: 1 });
  await page.goto(`/runs/${run.id}`);
  await expect(headerOf(page)).toContainText("Acknowledged by you");

  await press(barOf(page), "Request changes");
  await page.getByLabel("Reason").fill("Keep the table.");
  await press(page.getByRole("dialog"), "Request changes");
  await expect
    .poll(() => gate.read(run))
    .toMatchObject({ status: "active", decisions: [{ reason: "Keep the table." }] });
});

test("an alarm is snoozed, acknowledged, assigned and escalated, and shows a failed delivery", async ({
  page,
  gate,
  receivers,
}) => {
  const { project } = await gate.admin.get("/status");
  const ana = { name: "Ana", email: "ana@example.com", password: "a long password" };
  const { link } = await gate.admin.post(`/projects/${project.id}/invitations`, {
    email: ana.email,
    role: "reviewer",
  });
  await gate.agent.post("/api/trpc/session.acceptInvitation", { token: new URL(link).hash.slice(1), ...ana });
  await gate.admin.post(`/projects/${project.id}/settings`, { policy: "person" });
  receivers.script.http = ({ path }, response) =>
    response.writeHead(path === "/slack" ? 404 : 200).end("no_service");
  await disputed(gate.agent);
  const [header, dialog] = [headerOf(page), page.getByRole("dialog")];

  await page.goto("/");
  await press(header, "Failed on 1 of 3 channels");
  await expect(dialog).toContainText("Answered 404 Not Found (no_service).");
  await expectAccessible(page);
  await page.keyboard.press("Escape");

  await press(header, "Snooze");
  await press(dialog, "Snooze");
  await expect(rowsOf(page)).toContainText(["Snoozed"]);
  await press(header, "Acknowledge");
  await expect(header).toContainText("Acknowledged by you");
  await expectAccessible(page);

  await press(barOf(page), "Escalate");
  await dialog.getByLabel("Reason").fill("Ana knows this table.");
  await dialog.getByLabel("To", { exact: true }).selectOption({ label: "Ana (ana@example.com)" });
  await press(dialog, "Escalate");
  await expect.poll(() => receivers.mails.at(-1).recipients).toEqual([ana.email]);

  await page.goto("/");
  await expect(header).toContainText("Assigned to Ana");
  await press(header, "Assign");
  await dialog.getByLabel("To", { exact: true }).selectOption({ index: 1 });
  await expectAccessible(page);
  await press(dialog, "Assign");
  await expect(header).toContainText("Acknowledged by you");
});

test("an outage is one row, with one button that retries all and none that approves all", async ({
  page,
  gate,
}) => {
  gate.models.script(() => status(401));
  for (const name of ["Alpha", "Beta", "Gamma"]) await gate.submit(`# ${name}`, { wait: 0 });
  await page.goto("/");
  await expect(rowsOf(page)).toHaveText([/3 runs/]);
  const panel = page.getByRole("region", { name: "Outage" });
  await expect(panel.getByRole("button")).toHaveText(["Show the runs", "Test and retry all"]);
  await press(panel, "Test and retry all");
  await expect(panel).toContainText("Still down.");
  await expectAccessible(page);
  await press(panel, "Show the runs");
  await expect(page.getByRole("dialog").getByRole("link")).toHaveCount(3);
  await page.keyboard.press("Escape");

  // Reviews fail until the test has passed, so that only the button can have moved them.
  let tested = false;
  gate.models.script(({ prompt }) => {
    tested ||= prompt.includes("connection test");
    return tested ? approve() : status(401);
  });
  await press(panel, "Test and retry all");
  await expect.poll(async () => (await gate.admin.get("/runs?status=completed")).items).toHaveLength(3);
});

test("an admin adds a channel, tests it, chooses its outcomes and removes it", async ({
  page,
  gate,
  receivers,
}) => {
  await page.goto("/settings?tab=channels");
  const dialog = page.getByRole("dialog");
  await press(page, "Add a channel");
  await dialog.getByLabel("Kind").selectOption("webhook");
  await dialog.getByLabel("Name").fill("Pager");
  await dialog.getByLabel("Address").fill(`${receivers.url}/pager`);
  await expectAccessible(page);
  await press(dialog, "Add channel");

  await press(page, "Test Pager");
  await expect(page.getByText("opens only on the server's own machine")).toBeVisible();
  expect(receivers.posts).toMatchObject([{ path: "/pager", body: { type: "channel.test" } }]);
  await expectAccessible(page);

  await press(page, "Change Pager");
  await dialog.getByLabel("Alarms").uncheck();
  await expect(dialog.getByRole("button", { name: "Save" })).toBeDisabled();
  await dialog.getByLabel("Ended").check();
  await press(dialog, "Save");
  await expect(page.getByText("Gets: ended")).toBeVisible();
  receivers.script.http = (_, response) => response.writeHead(404).end();
  await gate.decide(await disputed(gate.agent), "reject", { reason: "No." });
  await expect(async () => {
    await page.reload();
    await page.getByRole("button", { name: "1 outcome failed" }).click({ timeout: 3000 });
  }).toPass();
  await expect(dialog).toContainText("Answered 404 Not Found.");
  await expectAccessible(page);
  await page.keyboard.press("Escape");

  await press(page, "Remove Pager");
  await press(dialog, "Remove");
  await expect(page.getByText("Pager")).toHaveCount(0);
});
