import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { sweepItems } from "@/server/features/escalation/inbox/deadlines";
import { addMember, disputed, itemOf, missDeadline, SOON } from "@/test/escalation";
import { type Json, restCaller } from "@/test/harness/caller";
import { DATABASE_KINDS } from "@/test/harness/databases";
import { startInProcess, startTestServer, type TestServer } from "@/test/harness/in-process";
import { type Receivers, startReceivers } from "@/test/receivers";
import { logIn } from "@/test/team";
import { untilIdle } from "./idle";

let receivers: Receivers;
beforeAll(async () => {
  receivers = await startReceivers();
});
beforeEach(() => receivers.reset());
afterAll(() => receivers.close());

const callsAbout = (run: Json) =>
  receivers.about(run).hooks.map(({ body }) => `${body.type} ${body.data.owner.name}`);
const expectCalls = (run: Json, ...calls: string[]) =>
  expect.poll(() => callsAbout(run), SOON).toEqual(calls);

describe.each(DATABASE_KINDS)("on the %s database", (kind) => {
  let server: TestServer;
  let ana: Json;
  let ben: Json;
  beforeAll(async () => {
    server = await startTestServer(receivers.variables, kind);
    [ana, ben] = [await addMember(server, "Ana", "reviewer"), await addMember(server, "Ben", "reviewer")];
    await server.configure({ escalation_chain: [ana.id, ben.id] });
  });
  afterAll(() => server.stop());

  async function raise() {
    const run = await disputed(server.agent);
    await expectCalls(run, "alarm.raised Ana");
    await untilIdle(server);
    const link = new URL(receivers.about(run).hooks[0].body.data.acknowledge_url);
    return { run, item: await itemOf(ana, run), token: link.hash.slice(1) };
  }
  const miss = async (run: Json) => {
    await missDeadline(server, run);
    await sweepItems(server.app);
  };
  const byLink = (procedure: string, token: string) =>
    restCaller(server.url, {}).send("POST", `/api/trpc/inbox.${procedure}`, { token });
  const isMine = async (person: Json, item: Json) =>
    (await person.get("/inbox?view=mine")).items.some(({ id }) => id === item.id);
  const audited = async ({ id }: Json) =>
    (await server.app.db.prisma.auditEntry.findMany({ where: { target: id }, orderBy: { id: "asc" } })).map(
      ({ actor_name, action }) => `${actor_name} ${action}`,
    );

  test("an unacknowledged alarm reaches the next person once, and no deadline approves", async () => {
    const replica = kind === "server" ? await startInProcess(server.settings) : null;
    const { run, item } = await raise();
    expect([await isMine(ana, item), await isMine(ben, item)]).toEqual([true, false]);
    await missDeadline(server, run);
    await Promise.all([server, replica, server, replica].map((each) => sweepItems((each ?? server).app)));
    await expectCalls(run, "alarm.raised Ana", "alarm.passed_on Ben");
    // A delivery that the stop cut short would be sent again.
    await untilIdle(server);
    await replica?.stop();
    await expect.poll(() => receivers.about(run).mails.at(-1)?.recipients, SOON).toEqual([ben.email]);
    expect([await isMine(ana, item), await isMine(ben, item)]).toEqual([false, true]);

    await miss(run);
    await expectCalls(run, "alarm.raised Ana", "alarm.passed_on Ben", "alarm.reminder Ben");
    expect(await server.app.db.prisma.inboxItem.findUnique({ where: { id: item.id } })).toMatchObject({
      step: 2,
    });
    expect(await ana.get(`/runs/${run.id}`)).toMatchObject({
      status: "parked",
      sequence: run.sequence,
      approved_revision: null,
    });
  });

  test("a personal key's alarm reaches its person first, and then the rest of the chain", async () => {
    const run = await disputed(await logIn(server.url, ben));
    await expectCalls(run, "alarm.raised Ben");
    await miss(run);
    await expectCalls(run, "alarm.raised Ben", "alarm.passed_on Ana");
    await miss(run);
    await expectCalls(run, "alarm.raised Ben", "alarm.passed_on Ana", "alarm.reminder Ana");
  });

  test("the link acknowledges, and does nothing else", async () => {
    const { run, item, token } = await raise();
    await fetch(`${server.url}/acknowledge#${token}`);
    expect((await byLink("readLink", token)).body.result.data).toEqual({
      reason: "disputed",
      path: `/?item=${item.id}&run=${run.id}`,
      recipient: "Ana",
      closed: false,
      acknowledged_by: null,
    });
    const forged = Buffer.from(JSON.stringify([item.id, ben.id, Date.now()])).toString("base64url");
    for (const bad of ["", token.slice(0, -1), `${token}.x`, `${forged}.${token.split(".")[1]}`]) {
      expect((await byLink("acknowledgeByLink", bad)).status).toBe(404);
    }
    expect(
      (await restCaller(server.url, { authorization: `Bearer ${token}` }).send("GET", "/inbox")).status,
    ).toBe(401);
    expect((await itemOf(ana, run)).acknowledged_at).toBeNull();

    expect((await byLink("acknowledgeByLink", token)).body.result.data.acknowledged_by).toBe("Ana");
    await ben.post(`/inbox/${item.id}/acknowledge`);
    expect((await byLink("acknowledgeByLink", token)).body.result.data.acknowledged_by).toBe("Ben");
    expect(await audited(item)).toEqual(["Ana item_acknowledged", "Ben item_acknowledged"]);
    expect((await ana.get(`/runs/${run.id}`)).status).toBe("parked");

    const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 8 * 86_400_000);
    const late = await byLink("readLink", token).finally(() => clock.mockRestore());
    expect(late.status).toBe(404);
  });

  test("assigning calls the new owner, once for each Idempotency-Key", async () => {
    const { run, item } = await raise();
    const assign = (to: string) =>
      ana.send("POST", `/inbox/${item.id}/assign`, { to }, { "idempotency-key": item.id });
    expect((await assign("nobody@example.com")).status).toBe(400);
    for (const _ of "12") expect((await assign(ben.email)).body.owner).toEqual({ id: ben.id, name: "Ben" });
    expect((await assign(ana.id)).status).toBe(409);
    await expectCalls(run, "alarm.raised Ana", "alarm.assigned Ben");
    expect(await audited(item)).toEqual(["Ana item_assigned"]);
  });

  test("a snoozed item leaves its owner's list and the count, and comes back with its alarm", async () => {
    const { run, item } = await raise();
    const alarms = async () => (await ana.get("/api/trpc/inbox.count")).result.data.alarms;
    const before = await alarms();
    await ana.post(`/inbox/${item.id}/snooze`, { minutes: 60 });
    expect([await isMine(ana, item), await alarms()]).toEqual([false, before - 1]);
    await miss(run);
    await expectCalls(run, "alarm.raised Ana", "alarm.reminder Ana");
    expect([await isMine(ana, item), await alarms()]).toEqual([true, before]);
  });

  test("viewers, agents, closed items and bad ids are refused", async () => {
    const { run, item } = await raise();
    const acknowledge = async (caller: Json, id = item.id) =>
      (await caller.send("POST", `/inbox/${id}/acknowledge`)).status;
    const viewer = await addMember(server, "Vi", "viewer");
    expect([
      await acknowledge(viewer),
      await acknowledge(server.agent),
      await acknowledge(ana, "%00"),
    ]).toEqual([403, 403, 404]);
    expect((await ana.send("POST", `/inbox/${item.id}/assign`, { to: viewer.id })).status).toBe(400);
    expect((await ana.get("/inbox?run_id=nonsense")).items).toEqual([]);
    await server.decide(run, "reject", { reason: "No." });
    expect(await acknowledge(ana)).toBe(409);
  });
});
