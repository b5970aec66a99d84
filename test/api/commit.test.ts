import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { bearer } from "@/test/harness/caller";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import { operatorOn } from "@/test/records";
import { addPerson, DEFAULT_PROJECT } from "@/test/team";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer({ COUNTERSIGN_LOG: "silent" });
});
afterAll(() => server.stop());

const sql = (text: string, ...values: unknown[]) => server.app.db.query({ text, values });
const start = (plan: string) => server.agent.post("/runs", { scope: "plan", plan });
const revise = ({ id }, plan: string) => server.agent.send("POST", `/runs/${id}/plans`, { plan });

test("a unique violation that is no race fails once, as a fault", async () => {
  const run = await start("First");
  await sql("CREATE SEQUENCE tries");
  await sql(`CREATE FUNCTION clash() RETURNS trigger LANGUAGE plpgsql AS
    $$ BEGIN PERFORM nextval('tries'); RAISE unique_violation USING CONSTRAINT = 'events_pkey'; END $$`);
  await sql("CREATE TRIGGER clash BEFORE INSERT ON events FOR EACH ROW EXECUTE FUNCTION clash()");
  onTestFinished(() => sql("DROP TRIGGER clash ON events").then(() => {}));

  expect((await revise(run, "Second")).body.message).not.toContain("too busy");
  expect(await sql("SELECT last_value::int FROM tries")).toEqual([{ last_value: 1 }]);
});

test("after a failover that lost a commit, sending it again stores its bodies again", async () => {
  const run = await start("Kept");
  const tables = ["runs", "events", "bodies", "inbox_items"];
  for (const table of tables) await sql(`CREATE TABLE standby_${table} AS TABLE ${table}`);
  await revise(run, "Lost once");
  for (const table of tables) {
    await sql(`DELETE FROM ${table}`);
    await sql(`INSERT INTO ${table} TABLE standby_${table}`);
  }

  expect((await revise(run, "Lost once")).body.revision).toBe(2);
  expect((await operatorOn(server.settings).verify({ run: run.id })).findings).toEqual([]);
});

test("a retry gets nothing from a project that its caller has left", async () => {
  const person = await addPerson(server, "reviewer");
  const other = await server.admin.post("/projects", { name: "Other" });
  await server.app.db.prisma.membership.create({
    data: { project_id: other.id, user_id: person.id, role: "reviewer" },
  });
  server.app.changes.signal("access");
  const call = () =>
    person.send("POST", "/runs", { scope: "plan", plan: "Mine" }, { "idempotency-key": "once" });
  expect((await call()).body.project_id).toBe(DEFAULT_PROJECT);

  await server.admin.post(`/projects/${DEFAULT_PROJECT}/people/${person.id}/removal`);
  expect((await person.get("/me")).projects).toMatchObject([{ id: other.id }]);
  expect((await call()).status).toBe(404);
});

test("nor does a wait that began before a person was removed, or a key revoked", async () => {
  const person = await addPerson(server, "viewer");
  const key = await server.admin.post(`/projects/${DEFAULT_PROJECT}/keys`, { name: "Brief" });
  const run = await start("Awaited");
  const watch = vi.spyOn(server.app.changes, "watch");
  const waits = [person, bearer(server.url, key.key)].map((caller) =>
    caller.send("GET", `/runs/${run.id}?wait=30`),
  );
  await expect.poll(() => watch.mock.calls.length).toBe(2);

  await server.admin.post(`/projects/${DEFAULT_PROJECT}/people/${person.id}/removal`);
  await server.admin.post(`/projects/${DEFAULT_PROJECT}/keys/${key.id}/revocation`);
  await server.decide(run, "reject", { reason: "Written afterwards." });
  expect((await Promise.all(waits)).map(({ status }) => status)).toEqual([404, 404]);
});
