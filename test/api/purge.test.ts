import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ADMIN, bearer, type Json } from "@/test/harness/caller";
import { DATABASE_KINDS } from "@/test/harness/databases";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import { refuse, startMockModels } from "@/test/harness/models";
import { addProject, auditOf, DEFAULT_PROJECT, tablesHolding } from "@/test/team";

const MARKER = "zqxmarkerzqx";
const REASON = "It held a customer's data.";

describe.each(DATABASE_KINDS)("on the %s database", (kind) => {
  let server: TestServer;
  let models: Awaited<ReturnType<typeof startMockModels>>;
  beforeAll(async () => {
    models = await startMockModels();
    models.script(({ prompt }) => refuse(prompt.includes(MARKER) ? `About ${MARKER}` : "No way back"));
    server = await startTestServer(models.variables("compatible:llama-test"), kind);
    await server.app.db.query({ text: "CREATE TABLE added_later (run_id text, content bytea)" });
  });
  afterAll(async () => {
    await server.stop();
    await models.close();
  });

  const purge = (run: Json, reason = REASON) => server.admin.post(`/runs/${run.id}/purge`, { reason });
  const newRun = (fields = {}) =>
    server.agent.post("/runs", { scope: "plan", plan: "Another plan", wait: 20, ...fields });
  const addRows = (run: Json, count: number) =>
    server.app.db.query({
      text: "INSERT INTO added_later SELECT $1, $2 FROM generate_series(1, $3::int)",
      values: [run.id, Buffer.from(MARKER), count],
    });

  test("afterwards a marker from the run is in no table, and other runs are whole", async () => {
    const other = await newRun();
    const created = await server.agent.post(
      "/runs",
      {
        scope: "plan",
        title: MARKER,
        plan: `# A plan\n\nUse ${MARKER}.`,
        attachments: [{ name: `${MARKER}.md`, content: MARKER }],
        author: { name: MARKER },
        external_id: MARKER,
        wait: 20,
      },
      { "idempotency-key": MARKER },
    );
    const parked = await server.agent.post(`/runs/${created.id}/escalations`, { reason: MARKER });
    await server.decide(parked, "request_changes", { reason: MARKER });
    await server.agent.post(`/runs/${created.id}/escalations`, { reason: MARKER });
    await addRows(created, 12_000);
    expect((await server.admin.get(`/runs?search=${MARKER}`)).items).toHaveLength(1);
    await server.app.queue.add([
      {
        id: created.id,
        name: "review",
        data: { run_id: created.id, ticket: 0, outages: 0 },
        delay_seconds: 3600,
        claimed: false,
      },
    ]);
    expect(await tablesHolding(server, MARKER)).toEqual(
      expect.arrayContaining(["added_later", "bodies", "events", "inbox_items", "runs", "search_entries"]),
    );

    await purge(created);
    expect(await tablesHolding(server, MARKER)).toEqual([]);
    expect(await tablesHolding(server, created.id)).toEqual(["audit_entries", "tombstones"]);
    expect((await server.admin.get(`/runs/${other.id}/plans/1`)).plan).toBe("Another plan");
    expect((await auditOf(server.admin, "topic=purges"))[0]).toBe(`${ADMIN.email} purged a run: ${REASON}`);
  });

  test("a tree of tasks goes too, and its tokens reach nothing", async () => {
    const anchor = { objective: MARKER, completion_criteria: [MARKER] };
    const run = await server.agent.post("/runs", { scope: "tasks", anchor });
    const root = `/traces/${run.root_trace_id}`;
    await server.agent.post(`${root}/context`, {
      content: MARKER,
      source: MARKER,
      kind: "log",
      summary: MARKER,
    });
    const brief = { ...anchor, reason: MARKER, expected_outputs: [MARKER] };
    const [child] = (await server.agent.post(`${root}/children`, { children: [{ brief }] })).children;
    expect(await tablesHolding(server, MARKER)).toEqual(expect.arrayContaining(["context_items", "traces"]));

    await purge(run);
    expect(await tablesHolding(server, MARKER)).toEqual([]);
    expect((await bearer(server.url, child.token).send("POST", `/traces/${child.id}/heartbeat`)).status).toBe(
      404,
    );
  });

  test("the tombstone says who, when and why, within the project only, and a second purge changes nothing", async () => {
    const run = await newRun();
    expect((await server.admin.send("POST", `/runs/${run.id}/purge`, { reason: " " })).status).toBe(400);
    const tombstone = await purge(run);
    expect(tombstone).toMatchObject({ run_id: run.id, reason: REASON, purged_by: { name: ADMIN.email } });
    expect(await purge(run, "Another reason")).toEqual(tombstone);
    expect(await server.agent.get(`/runs/${run.id}/tombstone`)).toEqual(tombstone);

    expect(await server.agent.send("GET", `/runs/${run.id}`)).toMatchObject({
      status: 404,
      body: { message: expect.stringContaining("purged") },
    });
    expect((await server.agent.send("POST", `/runs/${run.id}/plans`, { plan: "Again" })).body.message).toBe(
      `${ADMIN.email} purged this run at ${tombstone.purged_at}. The reason: ${REASON}`,
    );
    const { admin: outsider } = await addProject(server);
    for (const [method, path, body] of [
      ["GET", ""],
      ["GET", "/tombstone"],
      ["POST", "/plans", { plan: "A plan" }],
      ["POST", "/purge", { reason: "Mine" }],
    ] as const) {
      const answer = await outsider.send(method, `/runs/${run.id}${path}`, body);
      expect([answer.status, answer.body.message]).toEqual([
        404,
        expect.not.stringMatching(/customer|admin@/),
      ]);
    }
  });

  test("a waiting agent is told, and commands that race the purge leave nothing", async () => {
    const run = await newRun();
    await server.agent.post(`/runs/${run.id}/escalations`, { reason: "Help" });
    const waiting = server.agent.send("GET", `/runs/${run.id}?wait=50`);
    await server.agent.get(`/runs/${run.id}`);
    await purge(run);
    expect((await waiting).status).toBe(404);

    const busy = await newRun({ max_review_rounds: 20 });
    const submit = (index: number) =>
      server.agent.send("POST", `/runs/${busy.id}/plans`, { plan: `${MARKER} ${index}` });
    await Promise.all([submit(1), submit(2), purge(busy), submit(3)]);
    await server.restart();
    expect(await tablesHolding(server, MARKER)).toEqual([]);
  });

  test("a purge that a crash cut short is finished at the next start", async () => {
    const id = "00000000-0000-7000-8000-00000000dead";
    await addRows({ id }, 10);
    const by = { actor_id: "someone", actor_name: "Someone" };
    await server.app.db.prisma.tombstone.create({
      data: {
        id,
        project_id: DEFAULT_PROJECT,
        ...by,
        purged_at: new Date(),
        reason: REASON,
        finished: false,
      },
    });
    await server.restart();
    expect(await tablesHolding(server, MARKER)).toEqual([]);
  });
});
