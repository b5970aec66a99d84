import { expect, expectAccessible, planOf, rowsOf, test, titleOf } from "./fixture";

test("the whole queue is cleared by keyboard alone", async ({ page, gate }) => {
  const runs = [];
  for (const name of ["Alpha", "Beta", "Gamma"]) runs.push(await gate.submit(`# ${name}\n\nAbout ${name}.`));
  const press = (key: string) => page.keyboard.press(key);
  const reading = (name: string) => expect(planOf(page)).toContainText(`About ${name}.`);
  const decide = async (key: string, reason: string) => {
    await press(key);
    await expect(page.getByRole("dialog").getByRole("textbox")).toBeFocused();
    await page.keyboard.type(reason);
    await press("ControlOrMeta+Enter");
  };

  await page.goto("/");
  await reading("Alpha");
  await press("j");
  await reading("Beta");
  await page.reload();
  await reading("Beta");
  await press("k");
  await reading("Alpha");
  await press("Shift+?");
  await expect(page.getByRole("dialog")).toContainText("Request changes");
  await expectAccessible(page);
  await press("Escape");

  await decide("a", "");
  await reading("Beta");
  await expect(rowsOf(page).first()).toBeFocused();
  await decide("r", "just add a rollback");
  await reading("Gamma");
  await decide("x", "out of scope");
  await expect(page.getByText("Nothing needs a person")).toBeVisible();
  const decisions = await Promise.all(runs.map(async (run) => (await gate.read(run)).decisions));
  expect(decisions).toMatchObject([
    [{ decision: "approve" }],
    [{ decision: "request_changes", reason: "just add a rollback" }],
    [{ decision: "reject", reason: "out of scope" }],
  ]);

  await press("ControlOrMeta+k");
  await expect(page.getByRole("option").last()).toContainText("Alpha");
  await expectAccessible(page);
  await press("End");
  await press("Enter");
  await reading("Alpha");
  // On a page where "r" alone would revoke the approval.
  await press("g");
  await press("r");
  await expect(titleOf(page)).toHaveText("Runs");
  await page.getByLabel("Status").selectOption("failed");
  await expect(page).toHaveURL(/status=failed/);
  await page.reload();
  await expect(page.getByRole("list", { name: "Runs" }).getByRole("link")).toHaveText([/Gamma/]);
});

test("an arrival that would shift a long list waits to be shown", async ({ page, gate }) => {
  for (let index = 1; index <= 6; index++) await gate.submit(`# Plan ${index}`);
  const urgent = await gate.submit("# Urgent");
  await gate.decide(urgent, "request_changes", { reason: "Say more." });
  await page.goto("/");
  await expect(rowsOf(page)).toHaveCount(6);

  await gate.decide(urgent, "escalate", { reason: "Look at this." });
  const pill = page.getByRole("button", { name: "1 new, 1 alarm" });
  await expect(pill).toBeVisible();
  await expect(rowsOf(page)).toHaveCount(6);
  await pill.click();
  await expect(rowsOf(page).first()).toContainText("Urgent");
  await expect(titleOf(page)).toHaveText("Plan 1");
  // Writing the address unasked would cancel a link that was just followed.
  await expect(page).toHaveURL("/");
  await page.getByRole("tab", { name: "Activity" }).click();
  await expect(page).toHaveURL(/run=/);
  await page.reload();
  await expect(titleOf(page)).toHaveText("Plan 1");
});

test("eight tabs share one stream, which outlives its tab and a restart", async ({ page, context, gate }) => {
  let streams = 0;
  context.on("request", (request) => {
    if (request.url().includes("live.changes")) streams++;
  });
  const tabs = [];
  for (let index = 0; index < 8; index++) {
    const tab = index < 7 ? await context.newPage() : page;
    await tab.goto("/runs");
    await expect(tab.getByText("No runs yet")).toBeVisible();
    tabs.push(tab);
  }
  await gate.submit("# One");
  for (const tab of tabs) await expect(tab).toHaveTitle(/^\(1\)/);
  expect(streams).toBe(1);

  await tabs[0].close();
  await gate.submit("# Two");
  await expect(page).toHaveTitle(/^\(2\)/);

  await gate.whileDown(() => expect(page.getByText("Connection lost.")).toBeVisible());
  await gate.submit("# Three");
  await expect(page).toHaveTitle(/^\(3\)/);
  await expect(page.getByText("Connection lost.")).toBeHidden();
});

test("search finds a run by the words of its plan, in the inbox and the palette", async ({ page, gate }) => {
  await gate.submit("# Alpha\n\nAbout caching.");
  await gate.submit("# Beta\n\nAbout sharding.");
  await expect.poll(async () => (await gate.admin.get("/runs?search=sharding")).items.length).toBe(1);

  await page.goto("/");
  await expect(rowsOf(page)).toHaveCount(2);
  await page.keyboard.press("/");
  await page.keyboard.type("sharding");
  await expect(rowsOf(page)).toHaveText([/Beta/]);
  await page.keyboard.press("ControlOrMeta+k");
  await page.keyboard.type("caching");
  await expect(page.getByRole("option")).toHaveText([/Alpha/]);
});

test("once switched on, a notification tells of an arrival while the person is away", async ({
  page,
  gate,
}) => {
  const raised: string[] = [];
  await page.exposeFunction("raise", (text: string) => raised.push(text));
  // A headless browser always has the focus and shows no notifications, so both are stood in for.
  await page.addInitScript(`
    document.hasFocus = () => false;
    window.Notification = class {
      static permission = "granted";
      static requestPermission = async () => "granted";
      constructor(title, { body }) { raise(title + ": " + body); }
    };`);
  await gate.submit("# Earlier");
  await page.goto("/runs");
  await page.getByRole("button", { name: "Account" }).click();
  const listed = page.waitForResponse(/inbox\.list/);
  await page.getByRole("menuitem", { name: "Turn notifications on" }).click();
  await listed;

  await gate.submit("# Later");
  await expect.poll(() => raised).toEqual(["No reviewer configured: Later"]);
});

test("the queue goes on from the place of an item that someone else decided", async ({ page, gate }) => {
  const runs = [];
  for (const name of ["Alpha", "Beta", "Gamma"]) runs.push(await gate.submit(`# ${name}`));
  await page.goto("/");
  await rowsOf(page).nth(1).click();
  await expect(titleOf(page)).toHaveText("Beta");

  await gate.decide(runs[1], "approve");
  await expect(rowsOf(page)).toHaveCount(2);
  await expect(page.getByText("The run moved while you read.")).toBeVisible();
  await page.keyboard.press("j");
  await expect(titleOf(page)).toHaveText("Gamma");
});
