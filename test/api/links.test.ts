import { afterAll, beforeAll, expect, test } from "vitest";
import { SHARED_READS } from "@/server/features/links/read-by-link";
import { OPERATIONS } from "@/server/transport/operations";
import { bearer, type Json, restCaller } from "@/test/harness/caller";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import { approve, type MockModels, startMockModels, validates } from "@/test/harness/models";
import { BASE, check, evidence } from "@/test/sample-evidence";
import { auditOf, DEFAULT_PROJECT, tablesHolding, tokenOf } from "@/test/team";
import { ANCHOR, brief, report } from "@/test/work";

const CONVENTIONS = "Deploys go through the vault at $& ten.";
let server: TestServer;
let models: MockModels;

beforeAll(async () => {
  models = await startMockModels();
  models.script(({ prompt }) =>
    prompt.includes("You are validating") ? validates(prompt) : approve(prompt),
  );
  server = await startTestServer(models.variables("openai:gpt-scripted"));
  await server.configure({ conventions: CONVENTIONS });
});
afterAll(async () => {
  await server.stop();
  await models.close();
});

async function anonymous(procedure: string, input: object) {
  const { status, body } = await restCaller(server.url, {}).send(
    "POST",
    `/api/trpc/links.${procedure}`,
    input,
  );
  return { status, body: (body.result?.data ?? body.error.message) as Json };
}

async function share(run: Json, fields = {}) {
  const link = await server.admin.post(`/runs/${run.id}/links`, fields);
  const token = tokenOf(link.url);
  const read = (procedure: string, input: object) => anonymous("read", { token, procedure, input });
  return { ...link, token, read, open: () => anonymous("open", { token }) };
}

const newRun = () =>
  server.agent.post("/runs", { scope: "full", anchor: ANCHOR, plan: "# A plan", wait: 20 });

/** A run with one of everything, and the input that aims each shared read at it. */
async function furnishedRun() {
  const { agent } = server;
  const run = await newRun();
  const root = `/traces/${run.root_trace_id}`;
  const [{ id }] = (await agent.post(`${root}/children`, { children: [{ brief: brief() }] })).children;
  const item = { content: "Text", source: "A file", kind: "document", summary: "A log" };
  const { ref_id } = await agent.post(`/traces/${id}/context`, item);
  const child = await agent.post(`/traces/${id}/report`, { attempt: 1, report: report(), wait: 20 });
  await agent.post(`/runs/${run.id}/base`, { base: BASE });
  await agent.post(`/runs/${run.id}/evidence`, { attempt: 1, evidence: evidence(run.id, [check("failed")]) });
  const fields = {
    "runs.revision": { revision: 1 },
    "runs.transcript": { transcript: run.rounds[0].transcript },
    "traces.transcript": { transcript: child.task_report_validation.exchange.transcript },
    "traces.readContext": { ref_id },
    "runs.document": { ref_id },
    "work.evidence": { attempt: 1 },
    "work.attempt": { attempt: 1 },
    "work.diffs": { attempt: 1, start: 0, end: 1 },
  };
  const inputFor = ({ name, meta }) => ({
    id: meta.rest?.includes("/traces/{id}") ? id : run.id,
    ...fields[name],
  });
  return { run, inputFor };
}

test("of all procedures, a link calls only the reads of its own run, and changes nothing", async () => {
  const [ours, other, purged] = [await furnishedRun(), await furnishedRun(), await furnishedRun()];
  await server.admin.post(`/runs/${purged.run.id}/purge`, { reason: "A private reason" });
  const link = await share(ours.run);
  const before = await server.admin.get(`/runs/${ours.run.id}`);

  for (const operation of OPERATIONS) {
    const { name } = operation;
    const own = await link.read(name, ours.inputFor(operation));
    expect(own.status, name).toBe(SHARED_READS.has(name) ? 200 : 403);
    expect(JSON.stringify(own.body), name).not.toContain("vault");
    if (!SHARED_READS.has(name)) continue;
    const missing = await link.read(name, { id: "00000000-0000-7000-8000-00000000dead" });
    expect(missing.status, name).toBe(404);
    expect(await link.read(name, other.inputFor(operation)), name).toEqual(missing);
    expect(await link.read(name, purged.inputFor(operation)), name).toEqual(missing);
  }
  expect(await server.admin.get(`/runs/${ours.run.id}`)).toEqual(before);
});

test("a link learns nothing of another run by naming its trace", async () => {
  const [ours, other, purged] = [await furnishedRun(), await furnishedRun(), await furnishedRun()];
  await server.admin.post(`/runs/${purged.run.id}/purge`, { reason: "A private reason" });
  const link = await share(ours.run);
  for (const operation of OPERATIONS.filter(({ name }) => /^work\.(evidence|attempt|diffs)$/.test(name))) {
    const read = ({ run }) =>
      link.read(operation.name, { ...ours.inputFor(operation), trace_id: run.root_trace_id });
    expect((await read(ours)).status).toBe(200);
    expect((await read(other)).status).toBe(404);
    expect(await read(purged)).toEqual(await read(other));
  }
});

test("every shared read is a query that admits links", () => {
  const admitting = OPERATIONS.filter(
    ({ type, meta: { rule } }) => type === "query" && rule !== "public" && rule.callers.includes("link"),
  );
  expect(admitting.map(({ name }) => name)).toEqual(expect.arrayContaining([...SHARED_READS.keys()]));
});

test("the token is no credential for any procedure", async () => {
  const holder = bearer(server.url, (await share(await newRun())).token);
  for (const { name, type, meta } of OPERATIONS) {
    if (meta.rule === "public" || type === "subscription") continue;
    const call =
      type === "query"
        ? holder.send("GET", `/api/trpc/${name}`)
        : holder.send("POST", `/api/trpc/${name}`, {});
    expect((await call).status, name).toBe(401);
  }
});

test("a link's reader is offered no decision, collects none, and is never kept waiting", async () => {
  const run = await newRun();
  await server.decide(run, "escalate", { reason: "Look at this." });
  const { body } = await (await share(run)).read("runs.get", { id: run.id, wait: 1e6 });
  expect(body).toMatchObject({ status: "parked", allowed_decisions: [] });
  expect((await server.admin.get(`/runs/${run.id}`)).collected).toBe(false);
});

test("a shared prompt lacks the conventions and nothing else", async () => {
  const run = await newRun();
  const { transcript } = run.rounds[0];
  const { prompt } = await server.admin.get(`/runs/${run.id}/transcripts/${transcript}`);
  const shared = await (await share(run)).read("runs.transcript", { id: run.id, transcript });
  expect(prompt).toContain(CONVENTIONS);
  expect(shared.body.prompt).toBe(
    prompt.replace(CONVENTIONS, "[The project's conventions are left out of a shared run.]"),
  );
});

test("a link is listed and audited, and its token is stored nowhere", async () => {
  const run = await newRun();
  const make = () =>
    server.admin.post(`/runs/${run.id}/links`, { label: "Auditors" }, { "idempotency-key": "one link" });
  const { url, ...link } = await make();
  expect(url).toMatch(new RegExp(`^${server.url}/share/${run.id}#csl_[\\w-]{43}$`));
  expect(Date.parse(link.expires_at) - Date.parse(link.created_at)).toBe(7 * 86_400_000);
  expect(await make()).toEqual({ ...link, url: null });
  expect((await server.admin.get(`/runs/${run.id}/links`)).items).toEqual([link]);
  expect(await tablesHolding(server, tokenOf(url))).toEqual([]);

  await server.admin.post(`/runs/${run.id}/links/${link.id}/revocation`);
  expect((await auditOf(server.admin, "topic=keys", DEFAULT_PROJECT)).slice(0, 2)).toEqual([
    `admin@example.com revoked the read-only link “Auditors” to run ${run.id}`,
    `admin@example.com created a read-only link “Auditors” to run ${run.id}, for 7 days`,
  ]);
});

test.each<[string, (run: Json, link: Json) => Promise<unknown>]>([
  ["revoked", (run, link) => server.admin.post(`/runs/${run.id}/links/${link.id}/revocation`)],
  [
    "expired",
    (_, { id }) => server.app.db.prisma.runLink.update({ where: { id }, data: { expires_at: new Date() } }),
  ],
  ["purged", (run) => server.admin.post(`/runs/${run.id}/purge`, { reason: "Gone." })],
])("once %s, a link is like one that never was", async (_, end) => {
  const run = await server.agent.post("/runs", { scope: "tasks", anchor: ANCHOR });
  const link = await share(run);
  expect((await link.open()).body).toMatchObject({ run_id: run.id, sequence: run.sequence });
  await end(run, link);
  const unknown = await anonymous("open", { token: "csl_unknown" });
  expect(unknown.status).toBe(404);
  expect(await link.open()).toEqual(unknown);
  expect(await link.read("runs.get", { id: run.id })).toEqual(unknown);
  expect((await server.admin.send("GET", `/runs/${run.id}/links`)).body.items ?? []).toEqual([]);
});

test("a link is revoked only through its own run, and lives 90 days at most", async () => {
  const [run, other] = [await newRun(), await newRun()];
  const link = await share(run);
  expect((await server.admin.send("POST", `/runs/${other.id}/links/${link.id}/revocation`, {})).status).toBe(
    404,
  );
  expect((await server.admin.send("POST", `/runs/${run.id}/links`, { expires_in_days: 91 })).status).toBe(
    400,
  );
});

test("the shared page needs no session, and the run's own page still does", async () => {
  const run = await newRun();
  const statusOf = async (path: string) => (await fetch(server.url + path, { redirect: "manual" })).status;
  expect([await statusOf(`/share/${run.id}`), await statusOf(`/runs/${run.id}`)]).toEqual([200, 302]);
});
