import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { PACKAGE_ROOT } from "@/local/package-root";
import { openUnmigrated } from "@/server/db/database";
import { readEnv } from "@/server/env";
import { seal } from "@/server/features/records/sealed-lines";
import { SOON } from "@/test/escalation";
import { PARTS } from "@/test/eventful-work";
import { bearer, KEY, signIn } from "@/test/harness/caller";
import { type DatabaseKind, freshDatabase } from "@/test/harness/databases";
import { startInProcess, startTestServer } from "@/test/harness/in-process";
import { hang, type MockModels, startMockModels } from "@/test/harness/models";
import { eventfulRun, operatorOn, readWhole, scriptedJudge } from "@/test/records";

let models: MockModels;
beforeAll(async () => {
  models = await startMockModels();
});
afterAll(() => models.close());

const reviewers = () => models.variables("compatible:llama-test");
const linesOf = (backup: Buffer) => String(gunzipSync(backup)).trim().split("\n");

async function resealed(lines: string[]): Promise<Buffer> {
  let text = "";
  for await (const chunk of seal(lines.slice(0, -1) as never)) text += chunk;
  return gzipSync(text);
}

async function emptyPlace(kind: DatabaseKind) {
  const { variables, remove } = await freshDatabase(kind);
  onTestFinished(remove);
  return { variables, ...operatorOn(variables) };
}

async function serve(variables: Record<string, string>) {
  const server = await startInProcess({ ...variables, ...reviewers() });
  const url = `http://127.0.0.1:${server.port}`;
  return { ...server, admin: await signIn(url), agent: bearer(url, KEY) };
}

const withoutAddress = (value: unknown) => JSON.parse(JSON.stringify(value).replace(/127\.0\.0\.1:\d+/g, ""));

test.each([
  ["embedded", "server"],
  ["server", "embedded"],
] as const)("a backup of a busy %s database goes on as a %s one", async (from, to) => {
  models.script((call) => (call.prompt.includes("held") ? hang() : scriptedJudge(call)));
  const source = await startTestServer(reviewers(), from);
  onTestFinished(source.stop);
  const { id } = await eventfulRun(source);
  // What an agent has read is written a moment later, and is no part of what a call acknowledges.
  await source.app.seen.flush();
  const held = await source.agent.post("/runs", { scope: "plan", plan: "A held plan" });
  const answered: string[] = [];
  let busy = true;
  const load = (async () => {
    while (busy)
      answered.push((await source.agent.post("/runs", { scope: "plan", plan: "Another", wait: 20 })).id);
  })();
  await expect.poll(() => answered.length, SOON).toBeGreaterThan(2);
  const before = [...answered];
  const backup = await operatorOn(source.settings).backup();
  busy = false;
  await load;
  expect(answered.length).toBeGreaterThan(before.length);
  expect(String(gunzipSync(backup))).not.toContain(source.app.secret);
  expect(readdirSync(source.settings.COUNTERSIGN_DATA)).not.toContain("backup-in-progress");

  const target = await emptyPlace(to);
  expect(await target.restore(backup, { replace: true })).toMatchObject({ same_secret: false });
  expect((await target.verify()).findings).toEqual([]);

  models.script(scriptedJudge);
  const restored = await serve(target.variables);
  try {
    expect(withoutAddress(await readWhole(restored, id))).toEqual(
      withoutAddress(await readWhole(source, id)),
    );
    for (const each of before)
      expect(await restored.agent.get(`/runs/${each}`)).toMatchObject({ status: "completed" });
    expect(await restored.agent.get(`/runs/${held.id}?wait=20`)).toMatchObject({ approved_revision: 1 });
    await expect(target.restore(backup, { replace: true })).rejects.toThrow("Stop it, then restore.");
  } finally {
    await restored.stop();
  }
  await expect(target.restore(backup)).rejects.toThrow("add --replace");
});

describe("the fixtures of each format", () => {
  const folder = join(PACKAGE_ROOT, "test", "fixtures");
  const backups = readdirSync(folder).filter((name) => name.endsWith(".backup"));
  const fixture = () => readFileSync(join(folder, "format-1.backup"));

  test.each(backups)("%s opens, whole", async (name) => {
    const backup = readFileSync(join(folder, name));
    const target = await emptyPlace("server");
    const rows = linesOf(backup).filter((line) => line.startsWith("[")).length;
    expect(await target.restore(backup)).toMatchObject({ rows, runs: 3, jobs: 1 });
    expect(await target.verify()).toMatchObject({ runs: 3, findings: [] });

    models.script(scriptedJudge);
    const server = await serve(target.variables);
    try {
      const { items } = await server.admin.get("/runs");
      const [held, copy, eventful] = await Promise.all(items.map(({ id }) => readWhole(server, id)));
      expect(eventful.run).toMatchObject({ status: "parked", approved_revision: 2, trace_count: 4 });
      expect(copy.run.imported).toEqual({ id: eventful.run.id, status: "parked" });
      const listed = async (progress: string) => (await server.admin.get(`/runs?progress=${progress}`)).items;
      expect(await listed("not_signed")).toMatchObject([{ id: eventful.run.id }]);
      expect(await listed("imported")).toMatchObject([{ id: copy.run.id }]);
      expect((await server.admin.get(`/runs/${eventful.run.id}/copies`)).items).toMatchObject([
        { id: copy.run.id },
      ]);
      expect((await server.admin.get("/inbox")).items).toMatchObject([{ run_id: eventful.run.id }]);
      expect(await server.agent.get(`/runs/${held.run.id}?wait=20`)).toMatchObject({ approved_revision: 1 });
      await readWhole(
        server,
        await target.import(readFileSync(join(folder, name.replace(".backup", ".jsonl")))),
      );
    } finally {
      await server.stop();
    }
  });

  const withWork = readdirSync(join(folder, "work")).filter((name) => name.endsWith(".backup"));
  test.each(withWork)("%s opens with its evidence, sub-agents and signatures", async (name) => {
    const path = join(folder, "work", name);
    const target = await emptyPlace("server");
    await target.restore(readFileSync(path));
    expect(await target.verify()).toMatchObject({ runs: 2, findings: [] });

    const server = await serve(target.variables);
    try {
      const [signed, revoked] = (await server.admin.get("/runs")).items;
      expect(signed).toMatchObject({ progress: "signed", progress_note: "Checks passed" });
      expect((await server.admin.get(`/runs/${signed.id}/work`)).signature).toMatchObject({
        rests_on: "observed",
        files: 1,
        checks: [{ command: "npm test", outcome: "passed" }],
      });
      expect(revoked).toMatchObject({ progress: "not_signed", progress_note: "Signature revoked" });
      const imported = await target.import(readFileSync(path.replace(".backup", ".jsonl")));
      for (const id of [revoked.id, imported]) {
        const record = await target.export(id, "markdown");
        for (const part of PARTS) expect(record).toContain(`${part}Stored`);
      }
    } finally {
      await server.stop();
    }
  });

  test("restored and backed up again, every row is the same", async () => {
    const [first, second] = [await emptyPlace("server"), await emptyPlace("server")];
    await first.restore(fixture());
    const again = await first.backup();
    await second.restore(again);
    const rowsOf = (backup: Buffer) =>
      linesOf(backup)
        .filter((line) => line.startsWith("["))
        .sort();
    expect(rowsOf(await second.backup())).toEqual(rowsOf(again));
  });

  test("a bad or newer file is refused whole, and what was there stays", async () => {
    const target = await emptyPlace("server");
    await target.restore(fixture());
    const lines = linesOf(fixture());
    const edited = (from: string, to: string) => lines.map((line) => line.replace(from, to));
    const lastRow = lines.findLastIndex((line) => line.startsWith("["));
    const files: [Buffer, string][] = [
      [Buffer.alloc(0), "cut off"],
      [Buffer.from("# A plan"), "not gzip data"],
      [gzipSync("# A plan"), "of another kind"],
      [fixture().subarray(0, -1), "cut off"],
      [fixture().subarray(0, 3000), "cut off"],
      [gzipSync(lines.slice(0, -1).join("\n")), "last line is missing"],
      [gzipSync(edited("admin@example.com", "other@example.com").join("\n")), "was altered"],
      [gzipSync([...lines, "[]"].join("\n")), "after its last line"],
      [await resealed(edited('"version":1', '"version":2')), "newer version"],
      [
        await resealed(edited('"migrations":[', '"migrations":[{"name":"9999_later","checksum":""},')),
        "newer version",
      ],
      [await resealed(edited('"table":"users"', '"table":"pg_authid"')), "table pg_authid"],
      // It passes the first reading, and fails when nearly all of it is loaded.
      [await resealed(lines.toSpliced(lastRow, 0, lines[lastRow])), "duplicate key"],
    ];
    for (const [file, why] of files)
      await expect(target.restore(file, { replace: true })).rejects.toThrow(why);
    expect(await target.verify()).toMatchObject({ runs: 3, findings: [] });
  });

  test("an embedded database that is replaced is kept, and one that is newer is refused untouched", async () => {
    const target = await emptyPlace("embedded");
    const { kept } = await target.restore(fixture(), { replace: true });
    expect(existsSync(join(kept, "PG_VERSION"))).toBe(true);

    const { length: lines } = linesOf(await target.backup());
    const { folder } = readEnv(target.variables);
    const change = async (text: string) => {
      const db = await openUnmigrated({ url: undefined, folder });
      await db.query({ text }).finally(db.close);
    };
    await change(
      "INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at) VALUES ('x', '', '9999_later', now())",
    );
    await expect(target.verify({ rebuild: true })).rejects.toThrow("newer version");
    await expect(startInProcess(target.variables)).rejects.toThrow("newer version");
    await change("DELETE FROM _prisma_migrations WHERE id = 'x'");
    expect(linesOf(await target.backup())).toHaveLength(lines);
    expect(statSync(folder.root).mode & 0o777).toBe(0o700);
  });
});
