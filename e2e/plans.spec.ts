import { readdirSync, readFileSync } from "node:fs";
import { hasSamples, SAMPLES } from "@/test/samples";
import { expect, expectAccessible, planOf, test } from "./fixture";

test("a hostile plan runs nothing, loads nothing and hides nothing", async ({ page, gate }) => {
  const bait = `${gate.models.url}/bait`;
  const run = await gate.submit(
    [
      "# <img src=x onerror=alert(1)>",
      "<script>alert(1)</script>",
      `<iframe src="${bait}"></iframe><style>body{display:none}</style>`,
      `[click](javascript:alert(1)) ![pixel](${bait}) ![own](/bait)`,
      "<!-- in a comment -->",
      "[//]: # (in a definition)",
      "turned\u202Earound",
      `\`\`\`mermaid\nflowchart LR\nA["<img src='${bait}'>"] --> B@{ img: "${bait}" }\nclick A "javascript:alert(1)"\n\`\`\``,
    ].join("\n\n"),
  );
  const happened: string[] = [];
  page.on("dialog", (dialog) => happened.push(dialog.message()));
  page.on("request", (request) => request.url().endsWith("/bait") && happened.push(request.url()));

  await page.goto(`/runs/${run.id}`);
  const plan = planOf(page);
  for (const text of ["<script>alert(1)</script>", "in a comment", "in a definition", "⟨U+202E⟩", bait])
    await expect(plan).toContainText(text);
  await expect(plan).not.toContainText("Drawing the diagram");
  await plan.getByText("click (javascript").click();
  await expect(plan.locator("a, script, iframe, style, img:not([src^='data:'])")).toHaveCount(0);
  expect(happened).toEqual([]);
});

test("tables, tasks, code and diagrams are rendered, and a wrong address says so", async ({ page, gate }) => {
  const run = await gate.submit(
    "---\nowner: data\n---\n# Rich\n\n| Step | Risk |\n|-|-|\n| Copy | low |\n\n- [x] Plan\n- [ ] Do\n\n```ts\nconst a = 1; // one\n```\n\n```mermaid\nflowchart LR\nA --> B\n```",
  );
  await page.goto(`/runs/${run.id}`);
  await expect(planOf(page).getByRole("cell")).toHaveText(["Copy", "low"]);
  await expect(planOf(page).getByRole("img", { name: "Done" })).toBeVisible();
  await expect(planOf(page).locator(".hljs-keyword")).toHaveText("const");
  const diagram = planOf(page).getByRole("img", { name: /Diagram/ });
  await expect
    .poll(() => diagram.evaluate((image: HTMLImageElement) => image.naturalWidth))
    .toBeGreaterThan(0);
  await expectAccessible(page);
  await page.keyboard.press("v");
  await expect(page.getByText("| Copy | low |")).toBeVisible();

  await page.goto("/runs/missing");
  await expect(page.getByText("No such run")).toBeVisible();
  await expectAccessible(page);
  await page.goto("/missing");
  await expect(page.getByText("Page not found")).toBeVisible();
  await expectAccessible(page);
});

test("a 2 MB plan is drawn as it is read, and its diff finds the one change", async ({ page, gate }) => {
  const steps = Array.from(
    { length: 30_000 },
    (_, index) => `- Step ${index} moves **one** \`table\` to the new cluster, with care.`,
  );
  const plan = `# Large\n\n${steps.join("\n")}\n\nThe very end.`;
  const run = await gate.submit(plan);
  await gate.revise(run, plan.replace("Step 20000 moves", "Step 20000 drops"));
  await page.goto(`/runs/${run.id}`);
  await expect(planOf(page)).toContainText("Step 0 moves");
  expect(await planOf(page).locator("li").count()).toBeLessThan(3000);
  await planOf(page).locator("> div").last().scrollIntoViewIfNeeded();
  await expect(planOf(page).locator("> div").last()).toContainText("The very end.");

  await page.getByRole("tab", { name: "Changes" }).click();
  await expect(page.locator("ins")).toHaveText("drops");
});

test("every real plan renders to its last word, within a phone's width", async ({ page, gate }) => {
  test.skip(!hasSamples);
  await page.setViewportSize({ width: 390, height: 780 });
  for (const name of readdirSync(`${SAMPLES}/plans`)) {
    const text = readFileSync(`${SAMPLES}/plans/${name}`, "utf8");
    const run = await gate.submit(name.endsWith(".json") ? JSON.parse(text) : text);
    await page.goto(`/runs/${run.id}`);
    await expect(planOf(page).locator("> div").last()).toContainText(text.match(/\p{L}{2,}/gu).at(-1));
    expect(await planOf(page).evaluate((plan) => plan.scrollWidth), name).toBeLessThanOrEqual(390);
  }
});
