import { recoveryToken } from "@/local/recovery-token";
import { ADMIN } from "@/test/harness/caller";
import { startIdentityProvider } from "@/test/identity-provider";
import { addPerson, invite } from "@/test/team";
import { test as base, dropSession, expect, expectAccessible, titleOf } from "./fixture";

const SECRET = "a-secret-for-this-test-0123456789abcdef";

const test = base.extend<{ provider: Awaited<ReturnType<typeof startIdentityProvider>> }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  provider: async ({}, use) => {
    const provider = await startIdentityProvider();
    await use(provider);
    await provider.server.stop();
  },
  variables: ({ provider }, use) => use({ ...provider.variables, COUNTERSIGN_SECRET: SECRET }),
});

test("single sign-on turns a stranger away, lets them in once invited, and joins a second project", async ({
  page,
  gate,
  provider,
}) => {
  const email = "new@example.com";
  provider.claims = { sub: "1", email, email_verified: true, name: "New person" };
  const leave = () => page.getByRole("button", { name: "Continue with Example ID" }).click();
  await dropSession(page);
  await page.goto("/");
  await leave();
  await expect(page.getByText("no open invitation")).toBeVisible();
  await expectAccessible(page);

  await invite(gate.admin, email);
  await page.goto("/settings?tab=account");
  await leave();
  await expect(page.getByText("have no password here")).toBeVisible();

  const { id } = await gate.admin.post("/projects", { name: "Payments" });
  await dropSession(page);
  await page.goto((await invite(gate.admin, email, "viewer", id)).link);
  await leave();
  await page.getByRole("button", { name: "Join", exact: true }).click();
  await page.getByRole("link", { name: "Settings" }).click();
  await expect(page.getByRole("combobox", { name: "Project" }).getByRole("option")).toHaveText([
    "Default",
    "Payments",
  ]);
});

test("an existing person joins with their password, and a locked-out admin sets a new one", async ({
  page,
  gate,
}) => {
  const person = await addPerson(gate, "viewer");
  const { id } = await gate.admin.post("/projects", { name: "Payments" });
  await page.goto((await invite(gate.admin, person.email, "reviewer", id)).link);
  await page.getByLabel("Password").fill(person.password);
  await page.getByRole("button", { name: "Sign in and join" }).click();
  await expect(page.getByRole("link", { name: "Settings" })).toBeVisible();
  expect((await person.get("/projects")).items).toHaveLength(2);

  await dropSession(page);
  await page.goto(`/welcome#${recoveryToken(SECRET, ADMIN.email, Date.now())}`);
  await expect(titleOf(page)).toHaveText("Set a new password");
  await expectAccessible(page);
  await page.getByLabel("New password").fill("a new password");
  await page.getByRole("button", { name: "Set password" }).click();
  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByRole("link", { name: "Audit log" }).click();
  await expect(page.getByText(`let ${ADMIN.email} set a new password`)).toBeVisible();
});
