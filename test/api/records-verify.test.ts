import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { pack, unpack } from "@/server/db/packing";
import type { Json } from "@/test/harness/caller";
import { DATABASE_KINDS } from "@/test/harness/databases";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import { type MockModels, startMockModels } from "@/test/harness/models";
import { eventfulRun, operatorOn, readWhole, scriptedJudge } from "@/test/records";
import { ANCHOR, brief } from "@/test/work";

describe.each(DATABASE_KINDS)("beside a running server on the %s database", (kind) => {
  let models: MockModels;
  let server: TestServer;
  let operator: ReturnType<typeof operatorOn>;
  beforeAll(async () => {
    models = await startMockModels();
    models.script(scriptedJudge);
    server = await startTestServer(models.variables("compatible:llama-test"), kind);
    operator = operatorOn(server.settings);
  });
  afterAll(() => server.stop().then(models.close));

  const damage = (text: string, { id }: Json) => server.app.db.query({ text, values: [id] });
  const named = async (run: Json, options = {}) =>
    (await operator.verify({ run: run.id, ...options })).findings.flatMap(({ differences }) =>
      differences.map(({ what }) => what),
    );

  test("a sound record has no finding, even while it grows", async () => {
    await eventfulRun(server);
    const busy = await server.agent.post("/runs", { scope: "tasks", anchor: ANCHOR });
    let growing = true;
    const children = Array.from({ length: 60 }, () => ({ brief: brief() }));
    const growth = (async () => {
      for (let round = 0; growing && round < 40; round++)
        await server.agent.post(`/traces/${busy.root_trace_id}/children`, { children });
    })();
    for (let round = 0; round < 5; round++)
      expect(await operator.verify()).toMatchObject({ runs: 2, findings: [] });
    growing = false;
    await growth;
  });

  test.each([
    ["UPDATE runs SET status = 'completed' WHERE id = $1", "own row differs in status"],
    [
      `UPDATE runs SET head = replace(head, '"rounds_spent":1', '"rounds_spent":0') WHERE id = $1`,
      "head.rounds_spent",
    ],
    ["UPDATE runs SET progress = 'signed', branch = 'main' WHERE id = $1", "differs in progress, branch"],
    ["UPDATE runs SET plan = 'junk', scope = 'plan' WHERE id = $1", "differs in scope, plan"],
    ["DELETE FROM runs WHERE id = $1", "own row is missing"],
    ["UPDATE traces SET ordinal = 9 WHERE run_id = $1 AND number = 2", "trace 2 differs in ordinal"],
    ["UPDATE traces SET number = 77 WHERE run_id = $1 AND number = 1", "trace 77 is in no event"],
    ["DELETE FROM context_items WHERE run_id = $1", "is missing"],
    ["UPDATE inbox_items SET closed_at = now() WHERE run_id = $1", "should be open"],
    ["UPDATE inbox_items SET closed_at = NULL WHERE run_id = $1", "nothing waits for a person"],
  ])("%s is named, and rebuilt", async (text, difference) => {
    const run = await eventfulRun(server);
    const { run: _, ...before } = await readWhole(server, run.id);
    await damage(text, run);
    expect(await named(run)).toContainEqual(expect.stringContaining(difference));

    expect((await operator.verify({ run: run.id, rebuild: true })).findings).toMatchObject([
      { rebuilt: true },
    ]);
    expect(await named(run)).toEqual([]);
    expect(await readWhole(server, run.id)).toMatchObject({
      ...before,
      run: { status: "parked", rounds_spent: 1 },
    });
    await server.decide(await server.admin.get(`/runs/${run.id}`), "reject", {
      reason: "It goes on working",
    });
    expect(await named(run)).toEqual([]);
  });

  test.each([
    [
      "UPDATE events SET data = substr(data, 1, 40) WHERE run_id = $1 AND sequence > 3",
      /event 4 was altered/,
    ],
    [
      "UPDATE events SET hashes = substr(hashes, 33) WHERE run_id = $1 AND sequence = 3",
      /event 1 was altered/,
    ],
    ["DELETE FROM events WHERE run_id = $1 AND sequence = 3", /event 1 is missing/],
    ["DELETE FROM events WHERE run_id = $1 AND sequence > 3", /the log ends at event 3 of/],
    ["DELETE FROM events WHERE run_id = $1", /no events/],
    ["UPDATE runs SET hash = 'other' WHERE id = $1", /last hash/],
    [
      `UPDATE bodies SET content = '"Drop it all"' WHERE run_id = $1 AND content = '"# A careful plan"'`,
      /body \w+ was altered/,
    ],
    ["DELETE FROM bodies WHERE run_id = $1 AND get_byte(content, 0) = 120", /body \w+ is missing/],
    [
      "UPDATE bodies SET content = substr(content, 1, 40) WHERE run_id = $1 AND get_byte(content, 0) = 120",
      /body \w+ was altered/,
    ],
  ])("%s is named, and never papered over", async (text, difference) => {
    const run = await eventfulRun(server);
    await damage(text, run);
    expect((await operator.verify({ run: run.id, rebuild: true })).findings).toMatchObject([
      { rebuilt: false },
    ]);
    expect(await named(run)).toContainEqual(expect.stringMatching(difference));
  });

  test("one changed word is traced to its event", async () => {
    const run = await eventfulRun(server);
    const { items } = await server.admin.get(`/runs/${run.id}/events`);
    const target = items.find(({ data }) => JSON.stringify(data).includes("Fine"));
    const { event } = server.app.db.prisma;
    for (const { sequence, data } of await event.findMany({ where: { run_id: run.id } })) {
      const changed = unpack(Buffer.from(data)).toString().replace("Fine", "Good");
      const where = { run_id_sequence: { run_id: run.id, sequence } };
      await event.update({ where, data: { data: pack(Buffer.from(changed)) } });
    }
    expect(await named(run)).toEqual([`event ${target.sequence} was altered: the hash chain breaks there`]);
  });

  test("what a crash left of an import is found and cleared", async () => {
    const left = { id: "01900000-0000-7000-8000-000000000000" };
    const { id } = await eventfulRun(server);
    await damage(
      `INSERT INTO events SELECT $1, sequence, hashes, data FROM events WHERE run_id = '${id}'`,
      left,
    );
    expect(await named(left, { rebuild: true })).toEqual([
      expect.stringContaining("import that was cut short"),
    ]);
    expect(await damage("SELECT FROM events WHERE run_id = $1", left)).toEqual([]);
  });
});
