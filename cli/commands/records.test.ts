import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { sandbox } from "@/test/command";
import { KEY } from "@/test/harness/caller";
import { freshDatabase } from "@/test/harness/databases";
import { startTestServer } from "@/test/harness/in-process";

test("the operator backs up, exports, imports, verifies and restores", async () => {
  const server = await startTestServer({}, "embedded");
  const box = sandbox({ COUNTERSIGN_DATA: server.settings.COUNTERSIGN_DATA });
  const elsewhere = await freshDatabase("server");
  onTestFinished(() => server.stop().then(elsewhere.remove).then(box.remove));
  const run = await server.agent.post("/runs", { scope: "plan", plan: "# A plan" });
  expect(statSync(join(server.settings.COUNTERSIGN_DATA, "operator.sock")).mode & 0o777).toBe(0o600);

  expect(await box.run(["backup", "my backup"])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/1 run,.*secret/s),
  });
  expect(statSync(join(box.home, "my backup")).mode & 0o777).toBe(0o600);
  expect(await box.run(["backup", "my backup"])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("--replace"),
  });
  expect(await box.run(["restore", "my backup"], { env: elsewhere.variables })).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/Restored 1 run.*secret here is not/s),
  });

  await box.run(["export", run.url, "-o", "record.md"]);
  expect(readFileSync(join(box.home, "record.md"), "utf8")).toMatch(/^# A plan/);
  const { stdout: input } = await box.run(["export", run.id]);
  const { id } = JSON.parse((await box.run(["import", "-", "--json"], { input })).stdout);
  expect(await server.agent.get(`/runs/${id}`)).toMatchObject({ imported: { id: run.id } });

  for (const bom of ["\uFEFF", ""]) {
    const file = box.write("utf16", Buffer.from(bom + input, "utf16le"));
    for (const refused of [await box.run(["import", file]), await box.run(["restore", file, "--replace"])])
      expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("UTF-16") });
  }

  await server.app.db.query({ text: "UPDATE runs SET status = 'completed' WHERE id = $1", values: [run.id] });
  expect(await box.run(["verify"])).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/differs in status.*--rebuild/s),
  });
  expect(await box.run(["verify", "--rebuild"])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("Checked 2 runs"),
  });

  // A key exports its own project's run, and is not enough for the rest.
  const env = { COUNTERSIGN_DATA: box.data, COUNTERSIGN_URL: server.url, COUNTERSIGN_KEY: KEY };
  expect((await box.run(["export", run.id], { env })).stdout).toBe(input);
  expect(await box.run(["backup", "other"], { env })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("no database"),
  });
  expect(readdirSync(box.home).sort()).toEqual(["my backup", "record.md", "utf16"]);
});
