import { writeFileSync } from "node:fs";
import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";
import { ADMIN, bearer, type Json, KEY, signIn, UNATTENDED } from "@/test/harness/caller";
import { freshDatabase } from "@/test/harness/databases";
import { approve, refuse, startMockModels } from "@/test/harness/models";
import { runCommand, ServerProcess, type Variables } from "@/test/harness/processes";

export { expect };

/** The built server on a fresh database. */
export async function startSite(variables: Variables = {}) {
  const database = await freshDatabase("server");
  const cwd = database.variables.COUNTERSIGN_DATA;
  const server = await new ServerProcess({ HOME: cwd, ...database.variables, ...variables }, { cwd }).start();
  const { url, printed } = server;
  return {
    url,
    printed,
    /** Writes a file where the command runs. */
    write: (name: string, content: string) => writeFileSync(join(cwd, name), content),
    /** Runs the command as an agent. */
    command: (...words: string[]) =>
      runCommand(
        words,
        { HOME: cwd, COUNTERSIGN_DATA: cwd, COUNTERSIGN_URL: url, COUNTERSIGN_KEY: KEY },
        { cwd },
      ),
    /** Stops the server, does something, and starts it again at the same address. */
    async whileDown(meanwhile: () => Promise<unknown>) {
      await server.stop();
      await meanwhile();
      await server.start();
    },
    async stop() {
      await server.stop();
      await database.remove();
    },
  };
}

/** The scripted reviewer refuses any plan that holds these words, and quotes them. */
export const RISK = "drop the orders table";

async function startGate(reviewers: string, variables: Variables) {
  const models = await startMockModels();
  models.script(({ prompt }) =>
    prompt.includes(`Then ${RISK}`) ? refuse("No way back", RISK) : approve(prompt),
  );
  const site = await startSite({ ...UNATTENDED, ...models.variables(reviewers), ...variables });
  const [admin, agent] = [await signIn(site.url), bearer(site.url, KEY)];
  // Without a reviewer it is never the agent's turn, so waiting would only time out.
  const wait = reviewers ? 20 : 0;
  const read = (run: Json) => admin.get(`/runs/${run.id}`);
  return {
    ...site,
    models,
    admin,
    agent,
    read,
    /** An agent sends a plan, and waits for the reviewer if there is one. */
    submit: (plan: unknown, fields: object = {}) =>
      agent.post("/runs", { scope: "plan", plan, wait, ...fields }),
    revise: (run: Json, plan: unknown, fields: object = {}) =>
      agent.post(`/runs/${run.id}/plans`, { plan, wait, ...fields }),
    /** The admin decides through the API, as if in another browser. */
    async decide(run: Json, decision: string, fields: object = {}) {
      const { revision, version } = await read(run);
      return admin.post(`/runs/${run.id}/decisions`, { decision, revision, version, ...fields });
    },
    async stop() {
      await site.stop();
      await models.close();
    },
  };
}

export type Gate = Awaited<ReturnType<typeof startGate>>;

export const WITH_REVIEWER = { reviewers: "openai:gpt-scripted" };

/**
 * `gate` is a server of the test's own, and `page` is signed in to it as the admin. There is no reviewer
 * unless `test.use(WITH_REVIEWER)`. A script error or a blocked load on the page fails the test.
 */
export const test = base.extend<{ reviewers: string; variables: Variables; gate: Gate }>({
  reviewers: ["", { option: true }],
  variables: [{}, { option: true }],
  gate: async ({ reviewers, variables }, use) => {
    const gate = await startGate(reviewers, variables);
    await use(gate);
    await gate.stop();
  },
  baseURL: ({ gate }, use) => use(gate.url),
  page: async ({ page }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on(
      "console",
      (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()),
    );
    await expect(await page.request.post("/api/auth/sign-in/email", { data: ADMIN })).toBeOK();
    await use(page);
    expect(faults).toEqual([]);
  },
});

/** No axe violation of any weight, in the light theme and the dark. */
export async function expectAccessible(page: Page) {
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  for (const colorScheme of ["dark", "light"] as const) {
    // Without motion, or a toast could be measured halfway through fading.
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await expect(page.locator("html")).toHaveClass(new RegExp(`\\b${colorScheme}\\b`));
    const { violations } = await new AxeBuilder({ page })
      .withTags(["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"])
      .analyze();
    const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
    expect(found, `${page.url()} in the ${colorScheme} theme`).toEqual([]);
  }
  await page.emulateMedia({ reducedMotion: null });
}

export const rowsOf = (page: Page) => page.getByRole("list", { name: "Items" }).getByRole("link");
export const planOf = (page: Page) => page.getByRole("article", { name: "Plan text" });
export const barOf = (page: Page) => page.getByRole("region", { name: "Decision" });
export const titleOf = (page: Page) => page.getByRole("heading", { level: 1 });

/** Leaves the page first: an open page would go to sign-in by itself, and interrupt the next navigation. */
export async function dropSession(page: Page): Promise<void> {
  await page.goto("about:blank");
  await page.context().clearCookies();
}
