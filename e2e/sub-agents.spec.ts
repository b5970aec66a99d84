import { expect, expectAccessible, rowsOf, test, WITH_REVIEWER } from "./fixture";
import { comment, confirm, FILES, fileOf, partOf, scriptModels, setProject, startWork } from "./login-work";

test.use(WITH_REVIEWER);

const LIMITER = FILES.byAddress.path;

test("sub-agents fill the tree, and a person comments on one's change and sends it back", async ({
  page,
  gate,
  browser,
}) => {
  scriptModels(gate);
  const work = await startWork(gate);
  const reader = await work.subAgent("Find the routes", "Find where logins are handled.");
  await page.goto(`/runs/${work.id}?trace=${reader.id}`);
  const task = partOf(page, "Task");
  await expect(task).toContainText("It is at work");
  await expect(task.getByRole("button", { name: /Stop|More for this task/ })).toHaveCount(0);
  await reader.report("They are in src/routes.");
  await expect(task).toContainText(
    /Recorded, and not judged.*no model was asked.*Claimed.*They are in src\/routes/,
  );
  await expect(page.getByRole("treeitem").first().getByRole("img")).toHaveAccessibleName(
    "Below it: 1 recorded",
  );
  await task.getByRole("tab", { name: "History" }).click();
  await expect(task).toContainText("They are in src/routes.");
  await expect(task).not.toContainText(/Suggestion|passed|says it is done/);

  await setProject(gate, { person_review_depth: 1 });
  const writer = await work.subAgent("Write the limiter", "Limit logins for each account.");
  await writer.report("It is written.", [FILES.byAddress]);
  await page.goto("/");
  await expect(rowsOf(page)).toContainText("Write the limiter");
  await expect(task).toContainText(/Limit logins for each account.*It is written.*Not met/);
  await expect(partOf(page, "Decide on the task").getByRole("button")).toHaveText([
    /Send back/,
    /Overrule and accept/,
    /Fail/,
  ]);
  await comment(page, LIMITER, "added line 10", "Count by account.");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Send back" }).click();
  await expect(page.getByRole("dialog")).not.toContainText(/Replan|Change the brief/);
  await confirm(page, "Send back");
  await expect(page.getByText("Nothing needs a person")).toBeVisible();
  const { feedback } = await writer.review(1);
  expect(feedback.issues).toContain(`${LIMITER}:10\n> const key = request.ip;\nCount by account.`);

  await page.goto(`/runs/${work.id}?trace=${writer.id}`);
  await expect(fileOf(page, LIMITER)).toContainText(/request\.ip.*Count by account/);
  await writer.report("It counts by account now.", [FILES.byAccount]);
  await expect(task).toContainText("Attempt 2 arrived while you read");
  await expect(task.getByRole("button", { name: "Accept" })).toHaveCount(0);
  await task.getByRole("button", { name: "Show attempt 2" }).click();
  await expect(fileOf(page, LIMITER)).toContainText(/Written on attempt 1.*toLowerCase/);
  await expect(task).toContainText("Awaiting review");
  await task.getByRole("button", { name: "Accept" }).click();
  await page.getByLabel("Reason").fill("As asked.");
  await confirm(page, "Accept");
  await expect(page.getByRole("treeitem", { name: "Write the limiter" })).toContainText(/1 file.*Accepted/);

  const { url } = await gate.admin.post(`/runs/${work.id}/links`, {});
  const stranger = await (await browser.newContext()).newPage();
  await stranger.goto(url);
  await stranger.getByRole("treeitem", { name: "Write the limiter" }).click();
  await expect(fileOf(stranger, LIMITER)).toContainText("toLowerCase");
  await stranger.context().close();
});
