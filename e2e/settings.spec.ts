import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { ADMIN, bearer, signIn } from "@/test/harness/caller";
import { addPerson, DEFAULT_PROJECT } from "@/test/team";
import { expect, expectAccessible, test, titleOf } from "./fixture";

test.use({ reviewers: "openai:gpt-scripted,anthropic:claude-scripted" });

const PROJECT = `/projects/${DEFAULT_PROJECT}`;
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const rows = (page: Page, name: string) =>
  page.getByRole("list", { name, exact: true }).getByRole("listitem");
const tabsOf = (page: Page) => page.getByRole("navigation", { name: "Settings" }).getByRole("link");

async function open(page: Page, name: string) {
  await tabsOf(page).filter({ hasText: name }).click();
  await expect(titleOf(page)).toHaveText(name);
}

async function save(page: Page) {
  await button(page, "Save").click();
  await expect(page.getByText("Unsaved changes")).toBeHidden();
}

test("an admin sets reviewers, policy, bounds and the chain, and the audit log has it all", async ({
  page,
  gate,
}) => {
  const reviewer = await addPerson(gate, "reviewer");
  await page.goto("/");
  await page.getByRole("link", { name: "Settings" }).click();
  await button(page, "Test openai:gpt-scripted").click();
  await expect(rows(page, "Reviewers").first()).toContainText("Works");
  await button(page, "Move openai:gpt-scripted down").press("Enter");
  await expect(button(page, "Move openai:gpt-scripted down")).toBeFocused();
  await expectAccessible(page);
  await save(page);

  await open(page, "Policy");
  await page.getByRole("radio", { name: "A model, then a person" }).check();
  await page.getByLabel("Conventions").fill("Every migration needs a way back.");
  await page.reload();
  await expect(page.getByLabel("Conventions")).toHaveValue("Every migration needs a way back.");
  await gate.admin.post(`${PROJECT}/settings`, { person_review_depth: 2 });
  await expectAccessible(page);
  await save(page);

  await open(page, "Bounds");
  await page.getByLabel("Plan review rounds").fill("5");
  await expectAccessible(page);
  await save(page);

  await open(page, "Escalation");
  await expect(page.getByText("alarms go to the admins")).toBeVisible();
  await button(page, `Add ${reviewer.name}`).click();
  await expectAccessible(page);
  await save(page);

  expect((await gate.admin.get(`${PROJECT}/settings`)).settings).toMatchObject({
    reviewers: ["anthropic:claude-scripted", "openai:gpt-scripted"],
    policy: "model_then_person",
    conventions: "Every migration needs a way back.",
    person_review_depth: 2,
    max_review_rounds: 5,
    escalation_chain: [reviewer.id],
  });

  await open(page, "Channels");
  await expectAccessible(page);

  await open(page, "Audit log");
  await page.getByLabel("Topic").selectOption("Settings");
  await expect(rows(page, "Entries")).toHaveCount(6);
  await expect(rows(page, "Entries").last()).toContainText("tested 1 model");
  await expectAccessible(page);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Export CSV").click()]);
  expect(readFileSync(await download.path(), "utf8")).toContain(
    "changed policy from model to model_then_person",
  );
});

test("a new project gets a key that is shown once and then revoked", async ({ page, gate }) => {
  await page.goto("/settings?tab=keys");
  await button(page, "New project").click();
  await page.getByLabel("Name").fill("Payments");
  await button(page, "Create project").click();
  await expect(page.getByText("This project has no keys")).toBeVisible();

  await button(page, "New key").click();
  await page.getByLabel("Name").fill("Nightly builder");
  await button(page, "Create key").click();
  const key = await page.getByRole("dialog").getByText(/^csk_/).innerText();
  await expectAccessible(page);
  await button(page, "Done").click();
  await expect(page.getByText(key)).toHaveCount(0);
  const agent = bearer(gate.url, key);
  expect((await agent.get("/status")).project.name).toBe("Payments");

  await button(page, "Revoke Nightly builder").click();
  await button(page, "Revoke key").click();
  await expect(rows(page, "Keys")).toContainText("Revoked");
  expect((await agent.send("GET", "/status")).status).toBe(401);
  await expectAccessible(page);

  await open(page, "Project");
  await page.getByLabel("Name").fill("Billing");
  await button(page, "Rename").click();
  await expect(page.getByRole("combobox", { name: "Project" }).getByRole("option")).toHaveText([
    "Default",
    "Billing",
  ]);
  await expectAccessible(page);
});

test("an invited viewer joins, can change nothing, and is promoted and removed", async ({
  page,
  browser,
}) => {
  await page.goto("/settings?tab=people");
  await button(page, "Invite").click();
  await page.getByLabel("Email").fill("new@example.com");
  await page.getByRole("radio", { name: /^Viewer/ }).check();
  await expectAccessible(page);
  await button(page, "Make the link").click();
  const link = await page.getByText("/welcome#").innerText();
  await button(page, "Done").click();
  await expect(rows(page, "Invitations")).toContainText("new@example.com");
  await expectAccessible(page);

  const guest = await (await browser.newContext()).newPage();
  await guest.goto(link);
  await expect(titleOf(guest)).toHaveText("Join Default");
  await expectAccessible(guest);
  await guest.getByLabel("Name").fill("New person");
  await guest.getByLabel("Password").fill(ADMIN.password);
  await button(guest, "Create account").click();
  await guest.getByRole("link", { name: "Settings" }).click();
  await expect(tabsOf(guest)).toHaveText([
    "Reviewers",
    "Policy",
    "Bounds",
    "Escalation",
    "People",
    "Project",
    "Your account",
  ]);
  await open(guest, "Policy");
  await expect(guest.getByLabel("Conventions")).not.toBeEditable();
  await expect(button(guest, "Save")).toHaveCount(0);
  await expectAccessible(guest);

  await page.reload();
  await button(page, `Remove ${ADMIN.email}`).click();
  await button(page, "Remove").click();
  await expect(page.getByRole("dialog")).toContainText("A project needs an admin");
  await button(page, "Cancel").click();
  await page.getByRole("button", { name: "change the role of New person" }).click();
  await page.getByRole("radio", { name: /^Admin/ }).check();
  await button(page, "Change role").click();
  await expect(rows(page, "Members").last()).toContainText("Admin");
  await button(page, "Remove New person").click();
  await button(page, "Remove").click();
  await expect(rows(page, "Members")).toHaveCount(1);
  await guest.reload();
  await expect(titleOf(guest)).toHaveText("Sign in");
  await guest.context().close();
});

test("on a phone, a person changes their name and password and stays signed in", async ({ page, gate }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await page.goto("/settings");
  await page.getByLabel("Section").selectOption("Your account");
  await page.getByLabel("Name").fill("First admin");
  await button(page, "Rename").click();
  await expect(page.getByText("Renamed")).toBeVisible();

  await page.getByLabel("Current password").fill("a wrong guess");
  await page.getByLabel("New password").fill("a new password");
  await button(page, "Change password").click();
  await expect(page.getByText("That is not your current password.")).toBeVisible();
  await expectAccessible(page);
  await page.getByLabel("Current password").fill(ADMIN.password);
  await button(page, "Change password").click();
  await expect(page.getByLabel("New password")).toBeEmpty();

  await page.reload();
  await expect(page.getByLabel("Name")).toHaveValue("First admin");
  expect((await gate.admin.send("GET", "/me")).status).toBe(401);
  await signIn(gate.url, { ...ADMIN, password: "a new password" });
});
