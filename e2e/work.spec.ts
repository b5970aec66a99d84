import { agrees } from "@/test/harness/models";
import { changedFile, check } from "@/test/sample-evidence";
import { ANCHOR, report } from "@/test/work";
import { barOf, expect, expectAccessible, rowsOf, test, WITH_REVIEWER } from "./fixture";
import {
  AUTH_STAYS,
  BY_ACCOUNT,
  changeOf,
  choose,
  comment,
  confirm,
  FILES,
  fileOf,
  PLAN,
  partOf,
  scriptModels,
  setProject,
  standingOf,
  startWork,
} from "./login-work";

test.use(WITH_REVIEWER);
test.beforeEach(({ gate }) => scriptModels(gate));

const LIMITER = FILES.byAddress.path;
const HOSTILE = "<img src=x onerror=alert(1)>";

test("a parked result gets a comment, a fix and a signature, which is then revoked", async ({
  page,
  gate,
}) => {
  await setProject(gate, { max_root_validations: 1 });
  const work = await startWork(gate);
  await work.handIn(changeOf([FILES.byAddress, FILES.routes, FILES.lock]), {
    message: "It counts by account.",
  });

  await page.goto("/");
  await expect(rowsOf(page)).toContainText("Result keeps failing");
  await expect(standingOf(page)).toContainText("Not signed: needs a person");
  await expect(page.getByRole("navigation", { name: "at a glance" })).toContainText(
    /3 files.*1 of 1 passed.*1 of 6 not met/,
  );
  await expect(partOf(page, "What was asked")).toContainText("flood of logins");
  await expect(partOf(page, "The agent's report")).toContainText(/Claimed.*It counts by account/);
  const unmet = partOf(page, "Checklist").getByRole("listitem").filter({ hasText: BY_ACCOUNT });
  await expect(unmet).toContainText(/Not met.*counts by address/);
  await unmet.getByRole("button", { name: `${LIMITER}:10` }).click();
  const line = fileOf(page, LIMITER).getByRole("button", { name: "Comment on added line 10" });
  await expect(line).toBeFocused();
  await expect(line).toBeInViewport();
  await page.keyboard.press("Enter");
  await page.keyboard.type("Count by account");
  await page.reload();
  await expect(page.getByRole("textbox", { name: "Comment" })).toHaveValue("Count by account");
  await expect(line).toBeInViewport();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Add comment" }).click();
  for (const { path } of [FILES.byAddress, FILES.routes])
    await fileOf(page, path).getByRole("checkbox").click();
  await expect(partOf(page, "Changed files")).toContainText("2 of 3 seen");
  await choose(page, "Send back");
  await confirm(page, "Send back");
  await expect(page.getByText("Nothing needs a person")).toBeVisible();
  const { feedback } = await gate.agent.get(`/traces/${work.root_trace_id}`);
  expect(feedback.issues).toContain(`${LIMITER}:10\n> const key = request.ip;\nCount by account`);

  await work.handIn(changeOf([FILES.byAccount, FILES.routes, FILES.lock]));
  await page.goto("/");
  await expect(rowsOf(page)).toContainText("Work to sign");
  await expect(partOf(page, "Changed files")).toContainText("1 of 3 seen");
  await expect(fileOf(page, LIMITER)).toContainText(
    /Changed since you saw it.*attempt 1.*request\.ip.*Count by account/,
  );
  await page.getByRole("combobox", { name: "Changes to show" }).selectOption("1");
  await expect(page.getByRole("article")).toHaveCount(1);
  await expect(fileOf(page, LIMITER).locator("del")).toHaveText(["ip"]);
  await expect(fileOf(page, LIMITER).locator("ins")).toHaveText(["body.email.toLowerCase()"]);
  await choose(page, "Sign");
  await expectAccessible(page);
  await confirm(page, "Sign");
  await expect(page.getByText("Nothing needs a person")).toBeVisible();
  expect((await work.read()).signature).toMatchObject({
    attempt: 2,
    signers: [{ kind: "model" }, { kind: "person" }],
  });

  await page.goto(`/runs/${work.id}?attempt=1&path=${LIMITER}&layout=split`);
  await expect(fileOf(page, LIMITER)).toContainText(/request\.ip;.*On line 10Count by account.*const recent/);
  await choose(page, "Show attempt 2");
  await expect(standingOf(page)).toContainText(/^Signed.*package-lock.json.*runs on staging/);
  await comment(page, LIMITER, "added line 7", "This map never shrinks.");
  await choose(page, "Revoke the signature");
  await page.getByLabel("Reason").fill("It leaks.");
  await confirm(page, "Revoke the signature");
  await expect(standingOf(page)).toContainText("Signature revoked");
  expect(await work.read()).toMatchObject({
    signature: null,
    validation: { comments: [{ path: LIMITER, line: 7 }] },
  });
});

test("a person waives a check and an item, and decides only on the attempt that they saw", async ({
  page,
  gate,
}) => {
  const work = await startWork(gate);
  await gate.agent.post(`/runs/${work.id}/directions`, { text: "Allow five a minute." });
  await work.handIn(changeOf([FILES.byAddress, FILES.routes], [check("failed")]), {
    message: "The tests pass.",
  });

  await page.goto(`/runs/${work.id}?tab=tasks`);
  await expect(partOf(page, "Task")).toContainText(AUTH_STAYS);
  await expect(page.getByRole("button", { name: /(Pass|Fail) the result/ })).toHaveCount(0);
  await page.getByRole("button", { name: "Open the work" }).click();
  await expect(standingOf(page)).toContainText(/Sent back.*Attempt 1 of 3/);
  await expect(partOf(page, "What was asked")).toContainText(/flood of logins.*five a minute/);
  await expect(partOf(page, "Checks")).toContainText(/Observed.*Exit code 1.*The tests failed/);
  await expect(partOf(page, "Checklist")).toContainText("1 item was dropped");
  await page.getByRole("button", { name: "Waive this check" }).click();
  await page.getByLabel("Reason").fill("It needs the network.");
  await confirm(page, "Waive");
  await expect(partOf(page, "Checks")).toContainText("It needs the network.");

  await comment(page, LIMITER, "added line 10", "Fold the case.");
  await comment(page, FILES.routes.path, "removed line 8", "Keep this wording.");
  await choose(page, "Sign");
  await expect(page.getByRole("dialog")).toContainText("1 check did not pass");
  await page.getByLabel("Reason").fill("Nearly there.");
  await work.handIn(changeOf([FILES.byAccount, FILES.routes, FILES.auth], []));
  await expect(page.getByRole("dialog")).toContainText("Attempt 2 has arrived");
  await expect(page.getByRole("dialog").getByRole("button", { name: "Sign" })).toBeDisabled();
  await confirm(page, "Back to the work");
  await expect(fileOf(page, LIMITER)).toContainText(/request\.ip.*Fold the case/);
  await expect(barOf(page).getByRole("button")).toHaveText([/Show attempt 2/]);
  await choose(page, "Show attempt 2");
  await expect(partOf(page, "Checklist")).toContainText(/Not met.*sign-in code.*Leave src.*email\.trim/);

  // The drafts stay with their attempt until they are moved, and keep their lines only in an unchanged file.
  const drafts = partOf(page, "Your drafts on other attempts");
  await expect(drafts).toContainText(/Fold the case.*Keep this wording/);
  await expect(partOf(page, "Changed files").getByRole("region", { name: "Comment" })).toHaveCount(0);
  await choose(page, "Send back");
  await expect(page.getByRole("dialog")).toContainText("2 draft comments are not sent");
  await confirm(page, "Cancel");
  for (const _ of [1, 2]) await drafts.getByRole("button", { name: "Move to attempt 2" }).first().click();
  await page.getByRole("button", { name: "Waive this item" }).click();
  await page.getByLabel("Reason").fill("Trimming is harmless.");
  await confirm(page, "Waive");
  await expect(partOf(page, "Checklist").getByRole("listitem").filter({ hasText: AUTH_STAYS })).toContainText(
    /^Waived.*Trimming is harmless/,
  );
  await choose(page, "Sign");
  await expect(page.getByLabel("Reason")).toHaveValue("Nearly there.");
  await confirm(page, "Sign");
  await expect(standingOf(page)).toContainText(/Signed, with a check waived.*sign-in code stays.*Trimming/);
  expect((await work.read()).validation.comments).toMatchObject([
    { path: LIMITER, line: null, text: expect.stringMatching(/request\.ip.*Fold the case/s) },
    { path: FILES.routes.path, side: "before", line: 8, text: "Keep this wording." },
  ]);

  const record = await (await page.request.get(`/api/v1/runs/${work.id}/export?format=markdown`)).text();
  expect(record).toMatch(
    /Direction 1.*five a minute.*Checklist.*Claimed.*The tests pass.*Observed check.*request\.ip/s,
  );
});

test("a link shows hostile code, names and output as text, and no pass looks like more than it is", async ({
  page,
  gate,
  browser,
}) => {
  const work = await startWork(gate);
  await page.goto(`/runs/${work.id}`);
  await page.getByRole("button", { name: "Share this run" }).click();
  await expect(page.getByRole("dialog")).toContainText("It shows code too");
  const { url } = await gate.admin.post(`/runs/${work.id}/links`, {});
  const stranger = await (await browser.newContext()).newPage();
  await stranger.goto(url);
  await expect(standingOf(stranger)).toContainText("Not signed yet");

  const name = `${HOSTILE}/"]\n\u202esj.html`;
  const files = [changedFile(name, `${HOSTILE} <!-- safe\rsteal()\u200b`), FILES.test];
  const failed = { ...check("failed"), output: `${HOSTILE}\u001b[2K\u202epassed` };
  const signs = [{ kind: "test_skipped", path: name, detail: HOSTILE }];
  await work.handIn(changeOf(files, [failed], { signs }), { message: HOSTILE });
  const comments = [{ path: name, line: 1, text: HOSTILE }];
  await gate.admin.post(`/traces/${work.root_trace_id}/validation`, {
    attempt: 1,
    outcome: "failed",
    comments,
  });

  const shownName = `${HOSTILE}/"]⟨U+000A⟩⟨U+202E⟩sj.html`;
  await partOf(stranger, "Signs to look at").getByRole("button", { name: shownName }).click();
  await expect(fileOf(stranger, shownName)).toContainText(`${HOSTILE} <!-- safe⟨U+000D⟩steal()⟨U+200B⟩`);
  await expect(fileOf(stranger, shownName).getByRole("region", { name: "Comment" })).toContainText(HOSTILE);
  await expect(stranger.getByRole("treeitem").first()).toHaveText(HOSTILE);
  await expect(partOf(stranger, "Checks")).toContainText(`${HOSTILE}⟨U+001B⟩[2K⟨U+202E⟩passed`);
  await expect(stranger.locator("img")).toHaveCount(0);
  await expect(stranger.getByRole("button", { name: /Comment on|Waive|^Sign$|Send back/ })).toHaveCount(0);
  await expectAccessible(stranger);
  await stranger.context().close();

  const unchecked = await startWork(gate, []);
  await unchecked.handIn(changeOf([FILES.byAccount], []));
  await page.goto(`/runs/${unchecked.id}`);
  await expect(standingOf(page)).toContainText("Signed, with no checks");

  gate.models.script(({ prompt }) => agrees(prompt));
  const run = await gate.submit(PLAN, { scope: "full", anchor: ANCHOR });
  await gate.agent.post(`/traces/${run.root_trace_id}/report`, { attempt: 1, report: report(), wait: 20 });
  await page.goto(`/runs/${run.id}?tab=work`);
  await expect(standingOf(page)).toContainText("Passed on claims alone");
  await expect(standingOf(page)).not.toContainText("Signed");
});
