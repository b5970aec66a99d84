import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { recoveryToken } from "@/local/recovery-token";
import { approveLogin, MOST_WRONG_CODES } from "@/server/features/accounts/devices/answer-login";
import { MOST_LOGINS } from "@/server/features/accounts/devices/start-login";
import { createAuth } from "@/server/features/accounts/sign-in";
import { sha256 } from "@/server/protocol/digest";
import { identify } from "@/server/transport/http/identify";
import { itemOf } from "@/test/escalation";
import { bearer, type Json, KEY, restCaller } from "@/test/harness/caller";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import { BASE, CHECKOUT, evidence } from "@/test/sample-evidence";
import {
  addPerson,
  auditOf,
  DEFAULT_PROJECT,
  invite,
  logIn,
  startLogin,
  tablesHolding,
  tokenOf,
  welcome,
} from "@/test/team";
import { brief, report } from "@/test/work";

const project_id = DEFAULT_PROJECT;
const PROJECT = `/projects/${project_id}`;

let server: TestServer;
let dev: Json;

beforeAll(async () => {
  server = await startTestServer({ COUNTERSIGN_TRUST_PROXY: "on" });
  dev = await addPerson(server, "reviewer");
});
afterEach(() => server.app.db.prisma.signInFailure.deleteMany());
afterAll(() => server.stop());

const statusOf = async (agent: Json) => (await agent.send("GET", "/status")).status;
const approve = (person: Json, code: string) => person.send("POST", "/logins/approval", { code, project_id });
const start = (fields: object, from = "192.0.2.1") =>
  restCaller(server.url, { "x-forwarded-for": from }).send("POST", "/logins", {
    key_hash: sha256(crypto.randomUUID()),
    device: "laptop",
    ...fields,
  });
const recover = ({ email }: Json) =>
  welcome(server.url, "recover", {
    token: recoveryToken(server.app.secret, email, Date.now()),
    password: "a new password",
  });

describe("a login", () => {
  test("gives a key that works once a person has typed its code, and that the server never saw", async () => {
    const login = await startLogin(server.url, "build-box");
    expect(login.code).toMatch(/^[A-Z]{4}-[A-Z]{4}$/);
    expect([await login.outcome(), await statusOf(login)]).toEqual(["waiting", 401]);

    expect((await approve(dev, ` ${login.code.toLowerCase().replace("-", " ")}`)).status).toBe(200);

    expect(await login.outcome()).toBe("approved");
    expect((await login.get("/status")).person).toEqual({ id: dev.id, name: dev.name });
    expect(await tablesHolding(server, login.key)).toEqual([]);
    expect(await auditOf(server.admin, "topic=keys")).toContain(
      `${dev.name} approved a login, which made their personal key build-box`,
    );
    expect((await server.admin.get(`${PROJECT}/keys`)).items[0]).toMatchObject({
      name: "build-box",
      person: { id: dev.id, name: dev.name },
    });
  });

  test("names its person on a run, and makes none of their decisions", async () => {
    const agent = await logIn(server.url, server.admin);
    const run = await agent.post("/runs", { scope: "plan", plan: "# A plan" });
    expect(run.owner.id).toBe((await server.admin.get("/me")).id);
    const decision = { decision: "approve", revision: 1, version: run.version };
    expect((await agent.send("POST", `/runs/${run.id}/decisions`, decision)).status).toBe(403);
    expect((await approve(agent, (await startLogin(server.url)).code)).status).toBe(403);
  });

  test("has a code that works once, also for two people at the same moment", async () => {
    const { code } = await startLogin(server.url);
    const answers = await Promise.all([approve(dev, code), approve(server.admin, code)]);
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 400]);
  });

  test("stays refused", async () => {
    const login = await startLogin(server.url, "stranger");
    await dev.post("/logins/refusal", { code: login.code });
    expect((await approve(dev, login.code)).status).toBe(400);
    expect([await login.outcome(), await statusOf(login)]).toEqual(["refused", 401]);
    expect(await auditOf(server.admin)).toContain(`${dev.name} refused a login from stranger`);
  });

  test("expires, and the next one clears it away", async () => {
    const { deviceLogin } = server.app.db.prisma;
    const login = await startLogin(server.url);
    await deviceLogin.updateMany({ data: { expires_at: new Date() } });
    expect([await login.outcome(), (await approve(dev, login.code)).status]).toEqual(["expired", 400]);
    await startLogin(server.url);
    expect(await deviceLogin.count()).toBe(1);
  });

  test("takes no key that exists, no odd name and no large body", async () => {
    expect((await start({ key_hash: sha256(KEY) })).status).toBe(409);
    expect((await start({ key_hash: `built-in ${project_id} 0` })).status).toBe(400);
    expect((await start({ device: "a\u001b[2Jb" })).status).toBe(400);
    expect((await start({ device: "x".repeat(70_000) })).status).toBe(413);
  });

  test("cannot be guessed: at the limit, a right code fails too", async () => {
    const { code } = await startLogin(server.url);
    for (let guess = 0; guess < MOST_WRONG_CODES; guess++)
      expect((await dev.send("POST", "/logins/refusal", { code: "BBBB-BBBB" })).status).toBe(400);
    expect((await approve(dev, code)).status).toBe(429);
    expect((await approve(server.admin, code)).status).toBe(200);
  });

  test("cannot be flooded from one address, nor from many", async () => {
    const burst = await Promise.all(Array.from({ length: MOST_LOGINS.fromAddress + 5 }, () => start({})));
    expect(burst.filter(({ status }) => status === 429)).toHaveLength(5);
    expect((await start({}, "192.0.2.2")).status).toBe(200);

    await server.app.db.query({
      text: `INSERT INTO device_logins (code, hash, device, expires_at)
        SELECT n, n, 'x', now() + interval '1 hour' FROM generate_series(1, ${MOST_LOGINS.waiting}) AS n`,
    });
    expect((await start({}, "192.0.2.3")).body.message).toContain("Too many logins are waiting");
    await server.app.db.prisma.deviceLogin.deleteMany();
  });
});

describe("a personal key ends", () => {
  test("when its person revokes it, and nobody else can do that there", async () => {
    const person = await addPerson(server, "reviewer");
    const [one, other] = [await logIn(server.url, person), await logIn(server.url, person)];
    expect((await dev.send("POST", `/me/devices/${one.id}/revocation`)).status).toBe(404);
    await person.post(`/me/devices/${one.id}/revocation`);
    expect([await statusOf(one), await statusOf(other)]).toEqual([401, 200]);
    expect((await person.get("/me/devices")).items).toMatchObject([{ id: other.id }]);
  });

  test("when it logs out, which a shared key cannot do", async () => {
    const agent = await logIn(server.url, dev);
    await agent.post("/logout");
    expect(await statusOf(agent)).toBe(401);
    expect((await server.agent.send("POST", "/logout")).status).toBe(409);
  });

  test("with its person's removal from that project, tokens and all, and for good", async () => {
    const person = await addPerson(server, "reviewer");
    const join = async (project: string) =>
      person.post("/me/projects", {
        token: tokenOf((await invite(server.admin, person.email, "reviewer", project)).link),
      });
    const other = await server.admin.post("/projects", { name: "Other" });
    await join(other.id);
    const [here, there] = [await logIn(server.url, person), await logIn(server.url, person, other.id)];
    const anchor = { objective: "Ship", completion_criteria: ["Shipped"] };
    const { root_trace_id: root } = await here.post("/runs", { scope: "tasks", anchor });
    const token = bearer(server.url, (await here.get(`/traces/${root}/token`)).token);

    await server.admin.post(`${PROJECT}/people/${person.id}/removal`);
    await join(project_id);

    expect([await statusOf(here), await statusOf(there)]).toEqual([401, 200]);
    expect((await token.send("GET", `/traces/${root}`)).status).toBe(401);
    expect((await auditOf(server.admin, "topic=keys"))[0]).toContain(`of ${person.name}, who was removed`);
  });

  test("when its person becomes a viewer, even while they approve it", async () => {
    const person = await addPerson(server, "admin");
    const setRole = (role: string) => server.admin.post(`${PROJECT}/people/${person.id}/role`, { role });
    const kept = await logIn(server.url, person);
    await setRole("reviewer");
    expect(await statusOf(kept)).toBe(200);
    for (let round = 0; round < 5; round++) {
      const login = await startLogin(server.url);
      await Promise.all([approve(person, login.code), setRole("viewer")]);
      await setRole("reviewer");
      expect([await statusOf(login), await statusOf(kept)]).toEqual([401, 401]);
    }
  });

  test("when the account is recovered, and an approval under way then makes none", async () => {
    const { app } = server;
    const person = await addPerson(server, "reviewer");
    const [earlier, later] = [await logIn(server.url, person), await startLogin(server.url)];
    const caller = await identify(app, createAuth(app), person.headers);

    await recover(person);

    const ctx = { app, caller, role: "reviewer", idempotency: null };
    await expect(approveLogin(ctx, { code: later.code, project_id })).rejects.toMatchObject({
      code: "unauthorized",
    });
    expect([await statusOf(earlier), await statusOf(later)]).toEqual([401, 401]);
  });
});

test("an admin marks a key as trusted and unmarks it, also once revoked, but never a personal key", async () => {
  const trust = (id: string, trusted: boolean) =>
    server.admin.send("POST", `${PROJECT}/keys/${id}/trust`, { trusted });
  const ci = await server.admin.post(`${PROJECT}/keys`, { name: "CI" });
  expect([ci.trusted, (await trust(ci.id, true)).body.trusted]).toEqual([false, true]);
  expect((await server.admin.post(`${PROJECT}/keys/${ci.id}/revocation`)).trusted).toBe(true);
  expect((await trust(ci.id, false)).body.trusted).toBe(false);
  expect((await auditOf(server.admin, "topic=keys")).slice(0, 3).join()).toMatch(
    /stopped trusting the key CI.*revoked the key CI.*marked the key CI as trusted/,
  );
  expect((await trust((await logIn(server.url, dev)).id, true)).status).toBe(409);
});

describe("where people may not sign their own agents' work", () => {
  let agent: Json;
  beforeAll(async () => {
    agent = await logIn(server.url, dev);
    await server.configure({ allow_own_signature: false });
  });
  const approval = ({ version }: Json) => ({ decision: "approve", revision: 1, version });

  test("a plan goes to a colleague, and its owner is told why they cannot approve it", async () => {
    const { id } = await agent.post("/runs", { scope: "plan", plan: "# My own" });
    const run = await dev.get(`/runs/${id}`);
    expect(run.allowed_decisions.map(({ decision }: Json) => decision)).not.toContain("approve");
    expect(await dev.send("POST", `/runs/${id}/decisions`, approval(run))).toMatchObject({
      status: 409,
      body: { message: run.may_not_sign },
    });
    expect((await itemOf(dev, run)).owner.id).toBe((await server.admin.get("/me")).id);
    expect((await server.decide(run, "approve")).may_not_sign).toBeNull();
  });

  const mayNotSign = async ({ id }: Json) => Boolean((await dev.get(`/runs/${id}`)).may_not_sign);

  test("a run is theirs once it has their agent's revision, or takes over its plan", async () => {
    const first = () =>
      server.agent.post("/runs", { scope: "plan", plan: "# Shared", external_id: crypto.randomUUID() });
    const [byId, byName] = [await first(), await first()];
    expect(await mayNotSign(byId)).toBe(false);
    const revised = await agent.post(`/runs/${byId.id}/plans`, { plan: "# Revised" });
    await agent.post("/runs", { scope: "plan", plan: "# Revised", external_id: byName.external_id });
    await server.decide(revised, "approve");
    const carried = await server.agent.post("/runs", { scope: "full", plan_of: byId.id, checkout: CHECKOUT });
    expect(await Promise.all([byName, carried].map(mayNotSign))).toEqual([true, true]);
  });

  test("they cannot lift a colleague's refusal by sending the same under another name", async () => {
    const plan = { scope: "plan", plan: "# Drop the table" };
    await server.decide(await agent.post("/runs", plan), "reject", { reason: "No." });
    expect(await mayNotSign(await dev.post("/runs", plan))).toBe(true);

    async function submit(key: Json) {
      const run = await key.post("/runs", { scope: "tasks", request: "Drop it.", checkout: CHECKOUT });
      await key.post(`/runs/${run.id}/base`, { base: BASE });
      await key.post(`/runs/${run.id}/evidence`, { attempt: 1, evidence: evidence("drop()") });
      return run;
    }
    const refusal = { attempt: 1, outcome: "failed", reason: "No." };
    await server.admin.post(`/traces/${(await submit(agent)).root_trace_id}/validation`, refusal);
    expect(await mayNotSign(await submit(server.agent))).toBe(true);
  });

  test("an escalation passes them over", async () => {
    const [admin, third] = [await server.admin.get("/me"), await addPerson(server, "reviewer")];
    await server.configure({ allow_own_signature: false, escalation_chain: [admin.id, dev.id, third.id] });
    const run = await agent.post("/runs", { scope: "plan", plan: "# Escalated" });
    await server.decide(run, "escalate", { reason: "Not my field." });
    expect((await itemOf(dev, run)).owner.id).toBe(third.id);
  });

  test("their approval of a plan that they pasted is not carried over to their agent's run", async () => {
    const pasted = await dev.post("/runs", { scope: "plan", plan: "# Pasted" });
    await dev.post(`/runs/${pasted.id}/decisions`, approval(pasted));
    const run = await agent.post("/runs", { scope: "full", plan_of: pasted.id, checkout: CHECKOUT });
    expect(run).toMatchObject({ approved_revision: null, waiting_on: "person" });
  });

  test("they are offered no way to accept a report, and sending evidence makes a run theirs", async () => {
    const anchor = { objective: "Ship", completion_criteria: ["Shipped"] };
    const { root_trace_id: root } = await agent.post("/runs", { scope: "tasks", anchor });
    const [{ id: child }] = (await agent.post(`/traces/${root}/children`, { children: [{ brief: brief() }] }))
      .children;
    await agent.post(`/traces/${child}/report`, { attempt: 1, report: report() });
    await server.admin.post(`/traces/${child}/validation`, {
      attempt: 1,
      outcome: "passed",
      reason: "Good.",
    });
    expect((await dev.get(`/traces/${child}`)).allowed_decisions).toEqual([
      "REVISE_CHILD",
      "REPLAN_CURRENT",
      "FAIL",
    ]);

    const { id } = await server.agent.post("/runs", { scope: "tasks", anchor, checkout: CHECKOUT });
    await agent.post(`/runs/${id}/base`, { base: BASE });
    await agent.post(`/runs/${id}/evidence`, { attempt: 1, evidence: evidence() });
    expect((await dev.get(`/runs/${id}/work`)).allowed_verdicts).toMatchObject([{ outcome: "failed" }]);
  });
});
