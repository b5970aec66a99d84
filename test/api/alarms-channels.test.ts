import { Webhook } from "standardwebhooks";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { addMember, disputed, itemOf, SOON } from "@/test/escalation";
import { ADMIN } from "@/test/harness/caller";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import { type Receivers, startReceivers, WEBHOOK_SECRET } from "@/test/receivers";

let receivers: Receivers;
let server: TestServer;
let path: string;
beforeAll(async () => {
  receivers = await startReceivers();
});
afterEach(async () => {
  await server.stop();
  receivers.reset();
});
afterAll(() => receivers.close());

const ALLOWED = { COUNTERSIGN_PRIVATE_CHANNELS: "on" };
async function start(variables = {}) {
  server = await startTestServer(variables);
  path = `/projects/${(await server.admin.get("/status")).project.id}/channels`;
}
const add = (kind: string, url: string, fields = {}) =>
  server.admin.send("POST", path, { kind, name: kind, url, ...fields });
const tryOut = (id: string) => server.admin.post(`${path}/${id}/test`);

test("a project's channels carry its alarms, and their secrets are neither stored in clear nor returned", async () => {
  await start(ALLOWED);
  const hook = await add("webhook", `${receivers.url}/secret-path`, { secret: WEBHOOK_SECRET });
  await add("mail", receivers.smtpUrl, { from: "gate@example.com" });
  const run = await disputed(server.agent);
  await expect
    .poll(async () => (await itemOf(server.admin, run)).deliveries, SOON)
    .toMatchObject(Array(2).fill({ state: "delivered" }));
  const [{ raw, headers }] = receivers.posts;
  expect(new Webhook(WEBHOOK_SECRET).verify(raw, headers)).toMatchObject({ data: { run_id: run.id } });
  expect(receivers.mails).toMatchObject([
    { from: { address: "gate@example.com" }, recipients: [ADMIN.email] },
  ]);

  const { prisma } = server.app.db;
  const stored = (await prisma.channel.findMany()).map((row) => ({
    ...row,
    sealed: Buffer.from(row.sealed).toString("latin1"),
  }));
  const seen = [stored, hook.body, await server.admin.get(path), await prisma.auditEntry.findMany()];
  expect(JSON.stringify(seen)).not.toMatch(/secret-path|whsec_/);

  await server.admin.post(`${path}/${hook.body.id}/remove`);
  expect((await server.admin.get(path)).items).toMatchObject([{ kind: "mail", source: "project" }]);
  const audited = await prisma.auditEntry.findMany({
    where: { target: hook.body.id },
    orderBy: { id: "asc" },
  });
  expect(audited).toMatchObject([{ action: "channel_added" }, { action: "channel_removed" }]);
});

test("without the operator's leave, only the environment's channels reach a private address", async () => {
  await start({ COUNTERSIGN_SLACK_URL: receivers.url });
  expect(await add("slack", receivers.url)).toMatchObject({
    status: 400,
    body: { issues: [{ path: ["url"] }] },
  });
  const named = await add("slack", receivers.url.replace("127.0.0.1", "localhost"));
  expect(await tryOut(named.body.id)).toMatchObject({
    ok: false,
    detail: expect.stringContaining("not public"),
  });
  expect(receivers.posts).toEqual([]);
  expect(await tryOut("slack")).toMatchObject({
    ok: true,
    warning: expect.stringContaining("COUNTERSIGN_URL"),
  });
  expect((await server.admin.send("POST", `${path}/slack/remove`)).status).toBe(409);
});

test("a receiver that is gone turns its channel off, until a test passes", async () => {
  await start({ ...ALLOWED, COUNTERSIGN_URL: "http://gate.example.com" });
  const { id } = (await add("slack", receivers.url)).body;
  const isOff = async () => (await server.admin.get(path)).items[0].disabled;
  receivers.script.http = (_, response) => response.writeHead(410).end();
  await disputed(server.agent);
  await expect.poll(isOff, SOON).toBe(true);
  receivers.reset();
  expect(await tryOut(id)).toMatchObject({ ok: true, warning: null });
  expect(await isOff()).toBe(false);
});

test("bad channels, and anyone but the project's admins, are refused", async () => {
  await start(ALLOWED);
  const refused = [
    await add("slack", receivers.smtpUrl),
    await add("mail", receivers.url),
    await add("mail", `${receivers.smtpUrl}?pool=true`),
    await add("webhook", receivers.url),
    await add("webhook", receivers.url, { secret: "whsec_short" }),
  ];
  expect(refused.map(({ body }) => body.issues[0].path[0])).toEqual([
    "url",
    "url",
    "url",
    "secret",
    "secret",
  ]);
  const { id } = (await add("slack", receivers.url)).body;
  expect((await add("slack", receivers.url)).body.issues).toMatchObject([{ path: ["name"] }]);
  expect((await (await addMember(server, "Ana", "reviewer")).send("GET", path)).status).toBe(403);
  const other = await server.admin.post("/projects", { name: "Other" });
  for (const verb of ["test", "remove"]) {
    expect((await server.admin.send("POST", `/projects/${other.id}/channels/${id}/${verb}`)).status).toBe(
      404,
    );
  }
});
