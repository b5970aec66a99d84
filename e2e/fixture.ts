import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";
import { execa } from "execa";
import { PACKAGE_ROOT } from "@/local/package-root";
import { freshDatabase } from "@/test/databases";
import { approve, refuse, startMockModels } from "@/test/mock-models";
import { ADMIN, bearer, type Json, KEY, signIn, UNATTENDED } from "@/test/server";

export { expect };

type Variables = Record<string, string>;

/** The built command, with nothing of this machine's settings. */
function countersign(words: string[], variables: Variables) {
  const { PATH, NEXT_DIST_DIR } = process.env;
  return execa(process.execPath, [join(PACKAGE_ROOT, "bin", "countersign.js"), ...words], {
    cwd: variables.COUNTERSIGN_DATA,
    env: { PATH, NEXT_DIST_DIR, HOME: variables.COUNTERSIGN_DATA, ...variables },
    extendEnv: false,
    stdin: "ignore",
    reject: false,
  });
}

async function serve(variables: Variables) {
  const child = countersign(["serve"], variables);
  const failed = child.then(({ stderr }) => Promise.reject(new Error(`The server ended. ${stderr}`)));
  let printed = "";
  child.stdout.on("data", (data) => {
    printed += data;
  });
  while (!/running at \S+\n/.test(printed)) await Promise.race([once(child.stdout, "data"), failed]);
  return {
    printed,
    url: /running at (\S+)/.exec(printed)[1],
    async stop() {
      child.kill();
      await child;
    },
  };
}

/** The built server on a fresh database. */
export async function startSite(variables: Variables = {}) {
  const database = await freshDatabase("server");
  const settings: Variables = { PORT: "0", ...database.variables, ...variables };
  let server = await serve(settings);
  const { url, printed } = server;
  return {
    url,
    printed,
    /** Writes a file where the command runs. */
    write: (name: string, content: string) => writeFileSync(join(settings.COUNTERSIGN_DATA, name), content),
    /** Runs the command as an agent. */
    command: (...words: string[]) =>
      countersign(words, {
        COUNTERSIGN_DATA: settings.COUNTERSIGN_DATA,
        COUNTERSIGN_URL: url,
        COUNTERSIGN_KEY: KEY,
      }),
    /** Stops the server, does something, and starts it again at the same address. */
    async whileDown(meanwhile: () => Promise<unknown>) {
      await server.stop();
      await meanwhile();
      server = await serve({ ...settings, PORT: new URL(url).port });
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
    /** The admin decides from somewhere else. */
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
    await page.emulateMedia({ colorScheme });
    await expect(page.locator("html")).toHaveClass(new RegExp(`\\b${colorScheme}\\b`));
    const { violations } = await new AxeBuilder({ page })
      .withTags(["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"])
      .analyze();
    const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
    expect(found, `${page.url()} in the ${colorScheme} theme`).toEqual([]);
  }
}

export const rowsOf = (page: Page) => page.getByRole("list", { name: "Items" }).getByRole("link");
export const planOf = (page: Page) => page.getByRole("article", { name: "Plan text" });
export const barOf = (page: Page) => page.getByRole("region", { name: "Decision" });
export const titleOf = (page: Page) => page.getByRole("heading", { level: 1 });

/** It leaves the page first, which would otherwise go to sign-in by itself and cut the next navigation short. */
export async function dropSession(page: Page): Promise<void> {
  await page.goto("about:blank");
  await page.context().clearCookies();
}
