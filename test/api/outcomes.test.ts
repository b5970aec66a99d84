import { Webhook } from "standardwebhooks";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { readEnv } from "@/server/env";
import { sha256 } from "@/server/protocol/digest";
import { addMember, disputed, SOON } from "@/test/escalation";
import { ADMIN, bearer, type Json } from "@/test/harness/caller";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import { type Receivers, startReceivers, WEBHOOK_SECRET } from "@/test/receivers";
import { BASE, CHECKOUT, check, evidence } from "@/test/sample-evidence";

const ALL = ["approved", "sent_back", "signed", "revoked", "ended"];

let receivers: Receivers;
let server: TestServer;
let path: string;
beforeAll(async () => {
  receivers = await startReceivers();
  server = await startTestServer({ COUNTERSIGN_PRIVATE_CHANNELS: "on" });
  path = `/projects/${(await server.admin.get("/status")).project.id}/channels`;
});
afterEach(async () => {
  await server.app.db.prisma.channel.deleteMany();
  server.app.changes.signal("access");
  receivers.reset();
});
afterAll(async () => {
  await server.stop();
  await receivers.close();
});

const addHook = (fields: object = {}) =>
  server.admin.post(path, {
    kind: "webhook",
    name: "CI",
    url: `${receivers.url}/hook`,
    secret: WEBHOOK_SECRET,
    ...fields,
  });
const channel = async (id: string) =>
  (await server.admin.get(path)).items.find((each: Json) => each.id === id);
const planned = (fields = {}) =>
  server.agent.post("/runs", {
    scope: "plan",
    plan: `# A plan\n\nIts text, ${crypto.randomUUID()}.`,
    ...fields,
  });
const approved = async (fields = {}) => server.decide(await planned(fields), "approve");
const queued = async ({ id }: Json) =>
  server.app.db.query({
    text: "SELECT id FROM pgboss.job WHERE name = 'outcome' AND singleton_key = $1",
    values: [id],
  });
const settled = (run: Json) => expect.poll(() => queued(run), SOON).toEqual([]);
const retryNow = () =>
  server.app.queue
    .hasten({ queues: ["outcome"], honoured: [] })
    .then(() => server.app.changes.signal("jobs"));
const failWith = (status: number) => {
  receivers.script.http = (_, response) => response.writeHead(status, { "retry-after": 3600 }).end();
};

/** What the webhook was told of a run, checked as a receiver would, and in order. */
async function told(run: Json): Promise<Json[]> {
  await settled(run);
  return receivers
    .about(run)
    .hooks.map(({ raw, headers }): Json => new Webhook(WEBHOOK_SECRET).verify(raw, headers))
    .toSorted((one, other) => one.data.sequence - other.data.sequence);
}

test("a webhook follows work from its plan to a revoked signature, with what a check needs and nothing that was judged", async () => {
  await addHook({ alarms: false, outcomes: ALL });
  const pull_request = "https://github.com/acme/shop/pull/7";
  const checkout = { ...CHECKOUT, repository: "https://github.com/acme/shop.git", branch: "limit" };
  const run = await approved({
    scope: "full",
    request: "Private request",
    plan: "# Limit logins\n\nPrivate plan.",
    checkout,
    pull_request,
  });
  await server.agent.post(`/runs/${run.id}/base`, { base: { ...BASE, ...checkout }, checks: ["npm test"] });
  const failing = evidence("Private code", [{ ...check("failed"), output: "Private output" }]);
  await server.agent.post(`/runs/${run.id}/evidence`, { attempt: 1, evidence: failing });
  await server.agent.post(`/runs/${run.id}/evidence`, { attempt: 2, evidence: evidence("Private mend") });
  await server.admin.post(`/traces/${run.root_trace_id}/validation`, {
    attempt: 2,
    outcome: "passed",
    reason: "Private praise",
  });
  await server.admin.post(`/runs/${run.id}/revocation`, { attempt: 2, reason: "Private doubt" });

  const messages = await told(run);
  expect(
    messages.map(({ type, data }) => [type, data.about, data.decided_by.kind, data.status, data.cause]),
  ).toEqual([
    ["run.approved", "plan", "person", "active", null],
    ["run.sent_back", "work", "system", "active", "failed_check"],
    ["run.signed", "work", "person", "completed", null],
    ["run.ended", "work", "person", "completed", null],
    ["run.revoked", "work", "person", "active", null],
  ]);
  expect(messages[2].data).toEqual({
    ...{
      run_id: run.id,
      url: run.url,
      project_id: run.project_id,
      project: expect.any(String),
      title: "Limit logins",
    },
    ...{ sequence: expect.any(Number), about: "work", cause: null, status: "completed" },
    decided_by: { kind: "person", id: expect.any(String), name: expect.any(String) },
    ...{ repository: "github.com/acme/shop", branch: "limit", owner: null, pull_request },
  });
  expect(JSON.stringify(messages)).not.toContain("Private");
  expect(new Set(receivers.posts.map(({ headers }) => headers["webhook-id"])).size).toBe(5);
});

test("an outcome names the branch that the work moved to, and no prompt's or plan's words", async () => {
  await addHook({ alarms: false, outcomes: ALL });
  const source = await planned({ plan: "Private first words." });
  const revised = await server.agent.post(`/runs/${source.id}/plans`, { plan: "Private second words." });
  await server.decide(revised, "approve");
  for (const start of [
    { scope: "tasks", request: "Private code" },
    { scope: "full", plan_of: source.id },
  ]) {
    const run = await server.agent.post("/runs", { ...start, checkout: CHECKOUT });
    await server.agent.post(`/runs/${run.id}/base`, { base: BASE });
    const failing = { attempt: 1, evidence: evidence("x", [check("failed")]), branch: "moved" };
    await server.agent.post(`/runs/${run.id}/evidence`, failing);
    expect(await told(run)).toMatchObject([
      { data: { branch: "moved", title: expect.stringContaining("without a") } },
    ]);
  }
});

test("a return to planning with a refused text revokes nothing", async () => {
  await addHook({ alarms: false, outcomes: ["revoked"] });
  await server.decide(await planned({ plan: "# Refused" }), "reject", { reason: "No." });
  const run = await approved({ scope: "full", request: "Go.", checkout: CHECKOUT });
  expect((await server.agent.post(`/runs/${run.id}/plans`, { plan: "# Refused" })).waiting_on).toBe("person");
  expect(await told(run)).toEqual([]);
});

test("a channel gets only alarms until an admin chooses otherwise, which is audited", async () => {
  const { id } = await addHook();
  expect(await channel(id)).toMatchObject({ alarms: true, outcomes: [], deliveries: [] });
  expect(await told(await approved())).toEqual([]);

  await server.admin.post(`${path}/${id}`, { outcomes: ["ended", "approved", "ended"] });
  expect(await channel(id)).toMatchObject({ alarms: true, outcomes: ["approved", "ended"] });
  await server.admin.post(`${path}/${id}`, { alarms: false });
  const run = await disputed(server.agent);
  await server.decide(run, "reject", { reason: "No." });
  expect(await told(run)).toMatchObject([{ type: "run.ended", data: { status: "failed" } }]);
  expect(await server.app.db.prisma.delivery.count({ where: { run_id: run.id } })).toBe(1);

  for (const wrong of [{ outcomes: [] }, { outcomes: ["run.signed"] }, { outcomes: "signed" }])
    expect((await server.admin.send("POST", `${path}/${id}`, wrong)).status).toBe(400);
  const audited = await server.app.db.prisma.auditEntry.findMany({
    where: { target: id },
    orderBy: { id: "asc" },
  });
  expect(audited.map(({ action }) => action)).toEqual([
    "channel_added",
    "channel_changed",
    "channel_changed",
  ]);
  expect(audited[2].detail).toContain("to get approved, ended (before: alarms, approved, ended)");
});

test("an outcome names the run's owner, and its mail goes to them", async () => {
  await addHook({ outcomes: ["approved"] });
  await server.admin.post(path, {
    kind: "mail",
    name: "Mail to owners",
    url: receivers.smtpUrl,
    outcomes: ["approved"],
  });
  const { id, name, email } = await addMember(server, "Developer", "viewer");
  const [project_id, key] = [path.split("/")[2], "a-personal-key-of-a-developer-on-a-laptop"];
  const data = { id: crypto.randomUUID(), project_id, name: "Laptop", hash: sha256(key), person_id: id };
  await server.app.db.prisma.agentKey.create({ data });
  const run = await bearer(server.url, key).post("/runs", { scope: "plan", plan: "# Mine\n\nIts text." });
  await server.decide(run, "approve");
  expect(await told(run)).toMatchObject([{ data: { owner: { id, name, email } } }]);
  expect(receivers.mails).toMatchObject([{ subject: "Plan approved: Mine", recipients: [email] }]);
});

test("a retry outlasts a restart, with the same id and the run as it stood", async () => {
  const { id } = await addHook({ outcomes: ["approved"] });
  failWith(503);
  const run = await approved();
  await expect.poll(async () => (await channel(id)).deliveries, SOON).toMatchObject([{ state: "retrying" }]);
  await server.decide(run, "request_changes", { reason: "Wait." });
  receivers.script.http = (_, response) => response.end();
  await server.restart();
  await retryNow();
  const [first, second] = await told(run);
  expect(second).toEqual(first);
  expect(receivers.posts[1].headers["webhook-id"]).toBe(receivers.posts[0].headers["webhook-id"]);
  expect((await channel(id)).deliveries).toMatchObject([{ state: "delivered", attempts: 2, run_id: run.id }]);
});

test("a failure stays in an admin's sight behind any number of successes", async () => {
  const { id } = await addHook({ outcomes: ["approved", "ended"] });
  receivers.script.http = ({ body }, response) =>
    response.writeHead(body.type === "run.ended" ? 404 : 200).end();
  const lost = await approved();
  await settled(lost);
  receivers.reset();
  await Promise.all(Array.from({ length: 11 }, () => approved().then(settled)));
  const { deliveries } = await channel(id);
  expect(deliveries).toHaveLength(21);
  expect(deliveries.at(-1)).toMatchObject({
    state: "failed",
    occasion: "ended",
    run_id: lost.id,
    detail: "Answered 404 Not Found.",
  });
});

test("a retry ends with a purge, and when the channel no longer takes that outcome", async () => {
  const { id } = await addHook({ outcomes: ["approved"] });
  failWith(503);
  const [purged, dropped] = [await approved(), await approved()];
  await expect
    .poll(async () => (await channel(id)).deliveries, SOON)
    .toMatchObject(Array(2).fill({ state: "retrying" }));
  await server.admin.post(`/runs/${purged.id}/purge`, { reason: "A secret." });
  expect(await queued(purged)).toEqual([]);
  await server.admin.post(`${path}/${id}`, { outcomes: [] });
  await retryNow();
  await settled(dropped);
  expect(receivers.posts).toHaveLength(2);
  expect((await channel(id)).deliveries).toMatchObject([{ state: "cancelled", run_id: dropped.id }]);
});

test("the environment's channels choose by a variable, and an added one is still kept from private addresses", async () => {
  const { id } = await addHook({ url: `${receivers.url}/guarded`, outcomes: ["approved"] });
  await server.restart({
    ...receivers.variables,
    COUNTERSIGN_PRIVATE_CHANNELS: "off",
    COUNTERSIGN_SLACK_EVENTS: "approved",
    COUNTERSIGN_MAIL_EVENTS: "alarms, approved",
  });
  const run = await approved({
    plan: "Private opening words, and no heading.",
    repository: "<!channel> @here\0",
  });
  await settled(run);
  const { hooks, slack, mails } = receivers.about(run);
  expect(hooks).toEqual([]);
  expect(slack).toMatchObject([
    { body: { text: expect.stringMatching(/^Plan approved: A plan without a title\nBy /) } },
  ]);
  expect(slack[0].raw).not.toMatch(/<!channel>|@here|Private/);
  expect(mails).toMatchObject([
    { subject: "Plan approved: A plan without a title", recipients: [ADMIN.email] },
  ]);
  expect((await channel(id)).deliveries).toMatchObject([
    { state: "failed", detail: expect.stringContaining("not public") },
  ]);
  expect(await server.admin.send("POST", `${path}/slack`, { alarms: true })).toMatchObject({ status: 409 });

  for (const wrong of ["run.signed", "signed revoked", ","])
    expect(() => readEnv({ ...server.settings, COUNTERSIGN_WEBHOOK_EVENTS: wrong })).toThrow(
      "must list some of alarms, approved",
    );
});
