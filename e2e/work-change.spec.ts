import { manyFiles } from "@/test/sample-change";
import { check } from "@/test/sample-evidence";
import { barOf, expect, expectAccessible, test, WITH_REVIEWER } from "./fixture";
import { changeOf, choose, confirm, FILES, fileOf, partOf, scriptModels, startWork } from "./login-work";

test.use(WITH_REVIEWER);
test.beforeEach(({ gate }) => scriptModels(gate));

test("a large change is read as the reader comes near, by the tree, the keys and a link", async ({
  page,
  gate,
}) => {
  const files = manyFiles(1000);
  const work = await startWork(gate);
  await work.handIn(changeOf(files, [check("failed")]));
  const reads: string[] = [];
  page.on("request", (request) => request.url().includes("work.diffs") && reads.push(request.url()));
  const file = (index: number) => fileOf(page, files[index].path);

  await page.goto(`/runs/${work.id}`);
  await expect(file(0)).toContainText("load0_0");
  expect(reads).toHaveLength(1);
  await page.getByRole("searchbox", { name: "Find a file" }).fill("0777");
  await page.keyboard.press("Enter");
  await expect(file(777).getByText("load777_0").first()).toBeInViewport();
  await page.keyboard.press("v");
  await expect(file(778).getByText("load778_0").first()).toBeInViewport();
  await expect(file(777).getByRole("checkbox", { name: "Seen" })).toBeChecked();
  await page.keyboard.press("Shift+J");
  await expect(file(779)).toBeFocused();
  expect(await page.getByRole("article").count()).toBeLessThan(20);

  await file(779).getByRole("button", { name: "Comment on line 2", exact: true }).first().focus();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("c");
  await page.keyboard.type("Why 0?");
  await file(779)
    .getByRole("button", { name: "Comment on added line 6" })
    .click({ modifiers: ["Shift"] });
  await page.keyboard.press("Escape");
  await expect(file(779).getByRole("region", { name: "Comment" })).toContainText("On lines 3 to 6Why 0?");

  // A read that fails can be tried again, and a link leads to its lines however far down they are.
  await page.route(/work\.diffs/, (route) => route.abort());
  await page.goto(`/runs/${work.id}?path=${files[990].path}&lines=41-42&layout=split`);
  await expect(file(990).getByRole("alert")).toContainText("This did not load");
  await page.unroute(/work\.diffs/);
  await file(990).getByRole("button", { name: "Try again" }).click();
  await expect(file(990)).toContainText("load990_0");
  await page.reload();
  await expect(file(990).getByRole("button", { name: "Comment on added line 41" })).toBeInViewport();
  await expect(barOf(page)).toContainText("1 draft comment");
  await expect(partOf(page, "Changed files")).toContainText("1 of 1,000 seen");
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true });

  test("a tap on a line comments on it, and the verdict stays within reach", async ({ page, gate }) => {
    const work = await startWork(gate);
    await work.handIn(changeOf([FILES.byAddress, FILES.routes, FILES.test]));
    await page.goto(`/runs/${work.id}?layout=split`);
    await page.getByRole("button", { name: "Files", exact: true }).tap();
    await page.getByRole("treeitem", { name: "sessions.js" }).tap();
    const file = fileOf(page, FILES.routes.path);
    await expect(file.getByRole("heading")).toBeInViewport();
    await expect(file.locator("[data-side]")).toHaveCount(0);
    await file.getByText("limitLogins(),").tap();
    await page.keyboard.type("Limit the sign-out too.");
    await page.getByRole("button", { name: "Include the line above" }).tap();
    await expectAccessible(page);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    await expect(barOf(page).getByRole("button", { name: "Send back" })).toBeInViewport();
    await choose(page, "Send back");
    await confirm(page, "Send back");
    await expect(partOf(page, "Comments on the code")).toContainText("sessions.js:6-7");
  });
});
