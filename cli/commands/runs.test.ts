import { afterAll, beforeAll, expect, test } from "vitest";
import { runsText } from "@/cli/output/runs-table";
import { type Gate, safePlan, startGate } from "@/test/command";
import { approve, validates } from "@/test/harness/models";
import { CHECKOUT } from "@/test/sample-evidence";
import { ANCHOR, report } from "@/test/work";

let gate: Gate;
beforeAll(async () => {
  gate = await startGate();
  gate.models.script(({ prompt }) =>
    prompt.startsWith("You are validating") ? validates(prompt) : approve(),
  );
});
afterAll(() => gate.stop());

test("an approved run that is not built yet is told from a completed one", async () => {
  const { agent } = gate.server;
  const start = (title: string, scope: string) =>
    agent.post("/runs", { scope, anchor: ANCHOR, title, plan: safePlan(title), wait: 20 });
  const [unbuilt, built] = [await start("Unbuilt", "full"), await start("Built", "full")];
  await start("Planned", "plan");
  await agent.post(`/traces/${built.root_trace_id}/report`, { attempt: 1, report: report(), wait: 20 });

  const printed = async (...words: string[]) => (await gate.box.run(words)).stdout;
  const rows = (await printed("list")).split("\n").map((line) => line.split(/ {2,}/));
  expect(Object.fromEntries(rows.slice(1).map((cells) => [cells.at(-1), cells[1]]))).toEqual({
    Unbuilt: "building (with the agent)",
    Built: "not signed (passed on claims alone)",
    Planned: "planned (approved, plan only)",
  });
  expect(await printed("show", unbuilt.id)).toMatch(/^State +building \(with the agent\)$/m);
  expect(await printed("show", built.id)).toMatch(/^State +not signed \(passed on claims alone\)$/m);
  expect(await printed("wait", unbuilt.id)).toContain("not completed yet");
});

test("the list names and filters by repository, branch and progress", async () => {
  const checkout = { ...CHECKOUT, branch: "fix/\x1b[31mlogin" };
  const fields = { scope: "full", request: "Fix it.", title: "Placed", plan: safePlan("Placed"), wait: 20 };
  const { id } = await gate.server.agent.post("/runs", { ...fields, checkout });
  const list = (...words: string[]) => gate.box.run(["list", ...words]);

  const { stdout } = await list("--repository", "git@git.example.com:shop.git", "--progress", "planned");
  expect(stdout.split("\n").map((line) => line.split(/ {2,}/).toSpliced(4, 1))).toEqual([
    ["RUN", "STATE", "REPOSITORY", "BRANCH", "TITLE"],
    [id, "planned (approved, not started)", "git.example.com/shop", "fix/login", "Placed"],
  ]);
  expect(JSON.parse((await list("--branch", checkout.branch, "--json")).stdout).items).toMatchObject([
    { id, progress: "planned", repository_name: "git.example.com/shop", branch: checkout.branch },
  ]);
  const { items } = await gate.server.agent.get("/runs?limit=1");
  expect(runsText(items, 80).split("\n")).toEqual([
    `${id}  Placed`,
    expect.stringMatching(/^ {2}\d{4}-.* planned \(approved, not started\)$/),
    "  git.example.com/shop, branch fix/login",
  ]);
  expect((await list("--repository", "shop")).stdout).toBe(
    "No run matches.\n\nRepositories with runs:\n  git.example.com/shop",
  );
  expect(await list("--progress", "done")).toMatchObject({
    failed: true,
    stderr: expect.stringContaining("not_signed"),
  });
});
