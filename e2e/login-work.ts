import type { Page } from "@playwright/test";
import type { Json } from "@/test/harness/caller";
import { agrees, isChecklist, isValidation, validates } from "@/test/harness/models";
import { editedFile } from "@/test/sample-change";
import { BASE, CHECKOUT, check, evidence } from "@/test/sample-evidence";
import { barOf, expect, type Gate } from "./fixture";

// A small piece of work for the Work tab's tests: a limit on logins. Its validator is scripted.

export const REQUEST =
  "Stop the flood of logins. Someone is guessing passwords, so limit the attempts for each account.";
export const PLAN =
  "# Limit logins\n\nAdd a limiter that counts by account. Answer 429 with Retry-After. Leave src/auth.js alone. Deploy to staging.";
export const BY_ACCOUNT = "Attempts are counted for each account.";
export const AUTH_STAYS = "The sign-in code stays as it is.";
const ITEMS = [
  { kind: "criterion", text: BY_ACCOUNT, quote: "counts by account" },
  {
    kind: "criterion",
    text: "A refused attempt gets 429 and `Retry-After`.",
    quote: "Answer 429 with Retry-After",
  },
  { kind: "constraint", text: AUTH_STAYS, quote: "Leave src/auth.js alone" },
  { kind: "manual", text: "It runs on staging.", quote: "Deploy to staging" },
  { kind: "criterion", text: "There is a dashboard.", quote: "Add a dashboard" },
];

const limiter = (key: string) => `const WINDOW_MS = 60_000;

/**
 * Allows \`most\` attempts a minute, and says when the next one may come.
 */
export function limitLogins({ most = 5, now = Date.now } = {}) {
  const attempts = new Map();

  return (request, response, next) => {
    const key = ${key};
    const recent = (attempts.get(key) ?? []).filter((at) => now() - at < WINDOW_MS);
    if (recent.length >= most) {
      const seconds = Math.ceil((recent[0] + WINDOW_MS - now()) / 1000);
      response.set("Retry-After", String(seconds));
      return response.status(429).json({ error: "Too many attempts. Try again later." });
    }
    attempts.set(key, [...recent, now()]);
    next();
  };
}
`;
const ROUTES = `import { Router } from "express";
import { signIn, signOut } from "../auth.js";

export const sessions = Router();

sessions.post("/login", async (request, response) => {
  const session = await signIn(request.body.email, request.body.password);
  if (!session) return response.status(401).json({ error: "Wrong password" });
  response.cookie("session", session.token, { httpOnly: true }).end();
});
`;
const AUTH = `export async function signIn(email, password) {
  const account = await accounts.byEmail(email);
  if (!account || !(await verify(account.hash, password))) return null;
  return sessions.open(account.id);
}
`;
const TEST = `import { expect, test } from "vitest";
import { login } from "./helpers.js";

test("the sixth attempt in a minute is refused", async () => {
  for (let attempt = 0; attempt < 5; attempt++) await login("ada@example.com", "wrong");
  const refused = await login("ada@example.com", "wrong");
  expect(refused.status).toBe(429);
  expect(refused.headers["retry-after"]).toBe("60");
});
`;

export const FILES = {
  byAddress: editedFile("src/middleware/limit.js", null, limiter("request.ip")),
  byAccount: editedFile("src/middleware/limit.js", null, limiter("request.body.email.toLowerCase()")),
  routes: editedFile(
    "src/routes/sessions.js",
    ROUTES,
    ROUTES.replace('auth.js";\n', 'auth.js";\nimport { limitLogins } from "../middleware/limit.js";\n')
      .replace('"/login", ', '"/login", limitLogins(), ')
      .replace("Wrong password", "Wrong email or password"),
  ),
  auth: editedFile("src/auth.js", AUTH, AUTH.replace("byEmail(email)", "byEmail(email.trim())")),
  test: editedFile("test/limit.test.js", null, TEST),
  lock: editedFile("package-lock.json", "{}", "{ }", { diff: "", unread: "lock", bytes: 184_220 }),
};

export const changeOf = (files: Json[], checks = [check()], fields = {}) =>
  evidence(JSON.stringify(files), checks, { files, ...fields });

function findingOn(item: string, prompt: string) {
  if (item.includes(BY_ACCOUNT) || item.includes("What the brief asks"))
    return prompt.includes("+    const key = request.body")
      ? { met: true, evidence: "The key is the account: `const key = request.body.email.toLowerCase();`" }
      : {
          met: false,
          evidence:
            "It counts by address, so a botnet gets five guesses from each: `const key = request.ip;`",
        };
  if (item.includes("Retry-After"))
    return {
      met: true,
      evidence: 'It sets `response.set("Retry-After", String(seconds));`, and test/limit.test.js checks it.',
    };
  if (item.includes(AUTH_STAYS) && /^\+.*email\.trim/m.test(prompt))
    return { met: false, evidence: "src/auth.js now has `byEmail(email.trim())`." };
  return { met: true, evidence: "The change shows it." };
}

export function scriptModels({ models }: Gate) {
  models.script(({ prompt }) => {
    if (isChecklist(prompt)) return { items: ITEMS };
    if (!isValidation(prompt)) return agrees(prompt);
    const answers = (label: string) =>
      [
        ...(new RegExp(`BEGIN ${label}, .*?END`, "s").exec(prompt)?.[0] ?? "").matchAll(/^(\d+)\. (.*)/gm),
      ].map(([, index, item]) => ({ index: Number(index), ...findingOn(item, prompt) }));
    const [criteria, constraints] = [answers("completion criteria"), answers("constraints")];
    const met = [...criteria, ...constraints].every((answer) => answer.met);
    const reason = met
      ? "Logins are limited as the plan describes."
      : "There is a limiter, but it is not what was asked for.";
    return { ...validates(prompt, met), reason, criteria, constraints };
  });
}

export async function startWork({ agent, submit }: Gate, checks = ["npm test"]) {
  const { id, root_trace_id } = await submit(PLAN, { scope: "full", request: REQUEST, checkout: CHECKOUT });
  await agent.post(`/runs/${id}/base`, { base: BASE, checks });
  const read = () => agent.get(`/runs/${id}/work`);
  const handIn = async (observed: Json, fields = {}) =>
    agent.post(`/runs/${id}/evidence`, {
      attempt: (await read()).attempt,
      evidence: observed,
      wait: 20,
      ...fields,
    });
  async function subAgent(title: string, prompt: string | null, parent = root_trace_id) {
    const child = await agent.post(`/traces/${parent}/sub-agents`, { external_id: title, title, prompt });
    async function report(message: string, files: Json[] = []) {
      await agent.post(`/traces/${child.id}/sub-agent-report`, { message, evidence: changeOf(files, []) });
      // A `wait` would also hold for a person's review.
      await expect.poll(async () => (await agent.get(`/traces/${child.id}`)).status).not.toBe("validating");
    }
    const review = (attempt: number) =>
      agent.post(`/traces/${child.id}/sub-agent-review`, { attempt, can_go_on: true });
    return { id: child.id, report, review };
  }
  return { id, root_trace_id, read, handIn, subAgent };
}

export async function setProject({ admin }: Gate, settings: object) {
  const [{ id }] = (await admin.get("/projects")).items;
  await admin.post(`/projects/${id}/settings`, settings);
}

export const partOf = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
export const standingOf = (page: Page) => partOf(page, "Where the work stands");
export const fileOf = (page: Page, name: string) => page.getByRole("article", { name, exact: true });
export const choose = (page: Page, name: string) => barOf(page).getByRole("button", { name }).click();
export const confirm = (page: Page, name: string) =>
  page.getByRole("dialog").getByRole("button", { name }).click();

export async function comment(page: Page, path: string, line: string, text: string) {
  await fileOf(page, path)
    .getByRole("button", { name: `Comment on ${line}`, exact: true })
    .click();
  await page.keyboard.type(text);
  await page.keyboard.press("ControlOrMeta+Enter");
}
