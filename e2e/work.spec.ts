import type { Page } from "@playwright/test";
import type { Json } from "@/test/harness/caller";
import { agrees, isChecklist, isValidation, validates } from "@/test/harness/models";
import { BASE, CHECKOUT, changedFile, check, evidence } from "@/test/sample-evidence";
import { ANCHOR, report } from "@/test/work";
import { barOf, expect, expectAccessible, type Gate, rowsOf, test, WITH_REVIEWER } from "./fixture";

test.use(WITH_REVIEWER);

const REQUEST = "Stop the flood of logins.";
const PLAN = "# Limit logins\n\nAdd a limiter. Leave src/auth.js alone. Deploy to staging.";
const ITEMS = [
  { kind: "constraint", text: "The sign-in code stays as it is.", quote: "Leave src/auth.js alone" },
  { kind: "manual", text: "It runs on staging.", quote: "Deploy to staging" },
  { kind: "criterion", text: "There is a dashboard.", quote: "Add a dashboard" },
];
const HOSTILE = "<img src=x onerror=alert(1)>";

test.beforeEach(({ gate }) =>
  gate.models.script(({ prompt }) => {
    if (isChecklist(prompt)) return { items: ITEMS };
    return isValidation(prompt) ? validates(prompt, !prompt.includes("+flawed")) : agrees(prompt);
  }),
);

async function startWork({ agent, submit }: Gate, checks: string[]) {
  const { id } = await submit(PLAN, { scope: "full", request: REQUEST, checkout: CHECKOUT });
  await agent.post(`/runs/${id}/base`, { base: BASE, checks });
  const read = () => agent.get(`/runs/${id}/work`);
  const handIn = async (observed: Json, fields = {}) =>
    agent.post(`/runs/${id}/evidence`, {
      attempt: (await read()).attempt,
      evidence: observed,
      wait: 20,
      ...fields,
    });
  return { id, read, handIn };
}

const partOf = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const standingOf = (page: Page) => partOf(page, "Where the work stands");
const choose = (page: Page, name: string) => barOf(page).getByRole("button", { name }).click();
const confirm = (page: Page, name: string) => page.getByRole("dialog").getByRole("button", { name }).click();

test("a person waives a check, sends work back, and signs only the attempt that they saw", async ({
  page,
  gate,
}) => {
  const work = await startWork(gate, ["npm test"]);
  await gate.agent.post(`/runs/${work.id}/directions`, { text: "Allow five a minute." });
  await work.handIn(evidence("first()", [check("failed")]), { message: "The tests pass." });

  await page.goto(`/runs/${work.id}`);
  await expect(standingOf(page)).toContainText(/Sent back.*Attempt 1 of 3/);
  await expect(partOf(page, "What was asked")).toContainText(/flood of logins.*five a minute/);
  await expect(partOf(page, "Checks")).toContainText(/Observed.*Exit code 1.*The tests failed/);
  await expect(partOf(page, "The agent's report")).toContainText(/Claimed.*The tests pass/);
  await expect(partOf(page, "Checklist")).toContainText("1 item was dropped");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Waive this check" }).click();
  await page.getByLabel("Reason").fill("It needs the network.");
  await confirm(page, "Waive");
  await expect(partOf(page, "Checks")).toContainText("It needs the network.");

  await choose(page, "Sign");
  await expect(page.getByRole("dialog")).toContainText("1 check did not pass");
  await page.getByLabel("Reason").fill("Count by account.");
  await work.handIn(evidence("flawed()", []));
  await expect(page.getByRole("dialog")).toContainText("Attempt 2 has arrived");
  await expect(page.getByRole("dialog").getByRole("button", { name: "Sign" })).toBeDisabled();
  await confirm(page, "Back to the work");
  await expect(partOf(page, "Changed files")).toContainText("first()");
  await expect(barOf(page).getByRole("button")).toHaveText([/Show attempt 2/]);
  await choose(page, "Show attempt 2");
  await expect(partOf(page, "Checklist")).toContainText(/Not met.*sign-in code.*Leave src.*Nothing shows it/);
  await choose(page, "Send back");
  await expect(page.getByLabel("Reason")).toHaveValue("Count by account.");
  await confirm(page, "Send back");
  await expect(partOf(page, "Verdict")).toContainText("Count by account.");
  await expect(barOf(page).getByRole("button", { name: "Sign" })).toBeVisible();

  const lock = changedFile("package-lock.json", "{}", { diff: "", unread: "lock" });
  await work.handIn(evidence("", [], { files: [changedFile("a.js", "sound()"), lock] }));
  await page.goto(`/runs/${work.id}?tab=tasks`);
  await expect(partOf(page, "Task")).toContainText("The sign-in code stays as it is.");
  await expect(page.getByRole("button", { name: /(Pass|Fail) the result/ })).toHaveCount(0);
  await page.getByRole("button", { name: "Open the work" }).click();
  await page.getByRole("combobox", { name: "Attempt" }).selectOption("1");
  await expect(page).toHaveURL(/attempt=1/);
  await expect(barOf(page)).toContainText("This is an earlier attempt.");

  await page.goto("/");
  await expect(rowsOf(page)).toContainText("Work to sign");
  await expect(partOf(page, "Changed files")).toContainText(/sound\(\).*Unread: lock file/);
  await choose(page, "Sign");
  await expectAccessible(page);
  await confirm(page, "Sign");
  await expect(page.getByText("Nothing needs a person")).toBeVisible();
  const { signature, attempts } = await work.read();
  expect(signature).toMatchObject({
    attempt: attempts[2].attempt,
    signers: [{ kind: "model" }, { kind: "person" }],
  });
  await page.goto(`/runs/${work.id}`);
  await expect(standingOf(page)).toContainText(
    /Signed, with a check waived.*package-lock.json.*runs on staging/,
  );
  await expect(partOf(page, "Verdict")).not.toContainText("Overruled");

  const record = await (await page.request.get(`/api/v1/runs/${work.id}/export?format=markdown`)).text();
  expect(record).toMatch(
    /Direction 1.*five a minute.*Checklist.*Claimed.*The tests pass.*Observed check.*\+first\(\)/s,
  );
});

test("a link shows hostile code as text, and no pass looks like more than it is", async ({
  page,
  gate,
  browser,
}) => {
  const work = await startWork(gate, []);
  const { url } = await gate.admin.post(`/runs/${work.id}/links`, {});
  const stranger = await (await browser.newContext()).newPage();
  await stranger.goto(url);
  await expect(standingOf(stranger)).toContainText("Not signed yet");
  const files = [changedFile(`${HOSTILE}\n\u202esj.exe`, `${HOSTILE} // safe\rsteal()\u200b`)];
  await work.handIn(evidence("", [], { files }), { message: HOSTILE });

  await expect(standingOf(stranger)).toContainText("Signed, with no checks");
  await expect(partOf(stranger, "Changed files")).toContainText(`${HOSTILE}⟨U+000A⟩⟨U+202E⟩sj.exe`);
  await expect(partOf(stranger, "Changed files")).toContainText(`${HOSTILE} // safe⟨U+000D⟩steal()⟨U+200B⟩`);
  await expect(stranger.locator("img")).toHaveCount(0);
  await expectAccessible(stranger);
  await stranger.context().close();

  const run = await gate.submit(PLAN, { scope: "full", anchor: ANCHOR });
  await gate.agent.post(`/traces/${run.root_trace_id}/report`, { attempt: 1, report: report(), wait: 20 });
  await page.goto(`/runs/${run.id}?tab=work`);
  await expect(standingOf(page)).toContainText("Passed on claims alone");
  await expect(standingOf(page)).not.toContainText("Signed");
});
