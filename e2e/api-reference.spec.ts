import { expect, expectAccessible, test, titleOf } from "./fixture";

test("the reference shows every call from the server's own document, and loads nothing else", async ({
  page,
  gate,
}) => {
  const origins = new Set<string>();
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  await page.goto("/api-reference");
  const calls = page.getByRole("navigation", { name: "Calls" }).getByRole("link", { name: /^(GET|POST)/ });
  const { paths } = await gate.agent.get("/openapi.json");
  await expect(calls).toHaveCount(Object.values(paths).flatMap(Object.keys).length);
  await expectAccessible(page);

  await page.getByRole("searchbox", { name: "Search the calls" }).fill("report attempt");
  await expect(calls).toHaveCount(1);
  await calls.click();
  await expect(titleOf(page)).toHaveText("Report on the current attempt");
  const body = page.getByRole("region", { name: "Body" });
  await body.getByRole("button", { name: /fields of report/ }).click();
  await expect(body.getByRole("listitem").filter({ hasText: /^outcome/ })).toContainText(
    /required.*satisfied/,
  );
  await expectAccessible(page);

  await page.setViewportSize({ width: 390, height: 800 });
  await page.reload();
  await page.getByRole("link", { name: "All calls" }).click();
  await expect(titleOf(page)).toHaveText("API reference");
  expect([...origins]).toEqual([gate.url]);
});
