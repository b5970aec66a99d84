import { barOf, expect, expectAccessible, RISK, rowsOf, test, titleOf, WITH_REVIEWER } from "./fixture";

test.use(WITH_REVIEWER);

const SOUND = "# Move the queue\n\nStop the workers first.\n\nDelete the old queue.\n";
const RISKY = `# Free some space\n\nTake the shop offline.\n\nThen ${RISK}.\n`;

test("a text that a person revoked comes back to a person, beside the earlier decision", async ({
  page,
  gate,
}) => {
  const first = await gate.submit(SOUND, { title: "The first try" });
  await gate.decide(first, "request_changes", { reason: "It loses the messages in the queue." });
  const again = await gate.submit(`${SOUND}\n`, { until: "verdict" });

  await page.goto("/");
  await rowsOf(page).filter({ hasText: "Refused before" }).click();
  await expect(page.getByText("It loses the messages in the queue.")).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("link", { name: "See the earlier decision" }).click();
  await expect(titleOf(page)).toHaveText("The first try");

  await page.goto(`/runs/${again.id}`);
  await barOf(page).getByRole("button", { name: "Approve", exact: true }).click();
  await page.getByLabel("Reason").fill("The queue is empty now.");
  await page.getByRole("dialog").getByRole("button", { name: "Approve" }).click();
  await expect.poll(async () => (await gate.read(again)).status).toBe("completed");
  expect(gate.models.calls).toHaveLength(1);
});

test("a repeated verdict says so, and a person can have the text reviewed again", async ({ page, gate }) => {
  await gate.submit(RISKY);
  const again = await gate.submit(RISKY);
  await page.goto(`/runs/${again.id}`);
  await page.getByRole("tab", { name: /Review/ }).click();
  await expect(page.getByText("Repeated verdict")).toBeVisible();
  await expectAccessible(page);
  expect(gate.models.calls).toHaveLength(1);

  await page.keyboard.press("Shift+R");
  await page.getByLabel("Reason").fill("The reviewer has been replaced.");
  await page.getByRole("dialog").getByRole("button", { name: "Review again" }).click();
  await expect(page.getByRole("button", { name: "Prompt and reply" })).toBeVisible();
  expect(gate.models.calls).toHaveLength(2);
});

test("a spent budget is one row in the inbox, and raising it lets the work go on", async ({ page, gate }) => {
  const { project_id } = await gate.submit(SOUND);
  await gate.admin.post(`/projects/${project_id}/settings`, { daily_token_budget: 100 });
  const held = [];
  for (const title of ["Add an index", "Rotate the keys"])
    held.push(await gate.submit(`# ${title}\n\nOne step.`, { until: "verdict" }));

  await page.goto("/");
  await expect(rowsOf(page)).toHaveText([/The daily budget holds 2 items/]);
  await rowsOf(page).click();
  await expectAccessible(page);
  await page.getByRole("link", { name: "Raise the budget" }).click();
  await page.getByLabel("Tokens a day").fill("1000000");
  await page.getByRole("button", { name: "Save" }).click();
  for (const run of held) await expect.poll(async () => (await gate.read(run)).status).toBe("completed");
});
