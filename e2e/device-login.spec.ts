import { startLogin } from "@/test/team";
import { expect, expectAccessible, test, titleOf } from "./fixture";

test("a person types a device's code, approves it for one project, and later revokes it", async ({
  page,
  gate,
}) => {
  await gate.admin.post("/projects", { name: "Payments" });
  const device = await startLogin(gate.url, "work-laptop");
  const code = page.getByLabel("Code");

  await page.goto(`/device?code=${device.code}#${device.code}`);
  await expect(code).toBeEmpty();
  await code.fill("BBBB-BBBB");
  await code.press("Enter");
  await expect(code).toHaveAccessibleDescription(/No login is waiting/);
  await code.fill(device.code.toLowerCase());
  await code.press("Enter");

  await expect(page.getByText("work-laptop")).toBeVisible();
  await expectAccessible(page);
  await page.getByLabel("Project").selectOption("Payments");
  await page.getByRole("button", { name: "Approve" }).click();
  await expect(titleOf(page)).toHaveText("Device approved");
  expect((await device.get("/status")).project.name).toBe("Payments");

  await page.goto("/settings?tab=account");
  await page.getByRole("button", { name: "Revoke work-laptop" }).click();
  await page.getByRole("button", { name: "Revoke key" }).click();
  await expect(page.getByText("None yet.")).toBeVisible();
  expect((await device.send("GET", "/status")).status).toBe(401);
});
