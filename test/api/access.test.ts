import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { recoveryToken } from "@/local/recovery-token";
import { requestErrorOf } from "@/server/engine/calls/errors";
import type { Operation } from "@/server/engine/calls/operations";
import { createAuth } from "@/server/features/accounts/sign-in";
import { acknowledgeLink } from "@/server/features/escalation/inbox/alarm-link";
import { FIGURES } from "@/server/features/insights/wire/counts";
import { sha256 } from "@/server/protocol/digest";
import { ERROR_STATUS } from "@/server/protocol/request-error";
import { identify } from "@/server/transport/http/identify";
import { OPERATIONS } from "@/server/transport/operations";
import { ADMIN, bearer, type Json, type RestCaller, restCaller } from "@/test/harness/caller";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import { BASE, evidence } from "@/test/sample-evidence";
import { addPerson, addProject, DEFAULT_PROJECT, invite, startLogin, tokenOf } from "@/test/team";

const CALLERS = [
  "nobody",
  "token",
  "another run's token",
  "key",
  "viewer",
  "reviewer",
  "admin",
  "another project's key",
  "another project's admin",
] as const;
type Who = (typeof CALLERS)[number];

const ADMINS: Who[] = ["admin"];
const DECIDERS: Who[] = ["reviewer", "admin"];
const MEMBERS: Who[] = ["viewer", ...DECIDERS];
const AGENTS: Who[] = ["token", "key"];
const AUTHORS = [...AGENTS, ...DECIDERS];
const READERS = [...AGENTS, ...MEMBERS];
// These may call it on their own project or account. Their answers are checked for anything of ours.
const ANY_KEY: Who[] = ["key", "another project's key"];
const ANY_PERSON: Who[] = [...MEMBERS, "another project's admin"];
const ANYONE = [...CALLERS];

type Target = { run: string; trace: string; item: string; version: number; who: Who };
type Row = [may: Who[], input?: (target: Target) => object | Promise<object>];

const project_id = DEFAULT_PROJECT;
const inProject =
  (fields = {}) =>
  () => ({ project_id, ...fields });
const onRun =
  (fields = {}) =>
  ({ run }: Target) => ({ id: run, ...fields });
const onTrace =
  (fields = {}) =>
  ({ trace }: Target) => ({ id: trace, ...fields });
const onItem =
  (fields = {}) =>
  ({ item }: Target) => ({ id: item, ...fields });
const reason = "A reason";
const anchor = { objective: "Ours alone", completion_criteria: ["It is done"] };
const brief = { ...anchor, reason, expected_outputs: ["A report"] };
const MISSING = "00000000-0000-7000-8000-00000000dead";

/** Who may call each procedure, and an input that aims it at the default project. A new procedure needs a line. */
// biome-ignore format: one line a procedure
const RULES: Record<string, Row> = {
  "runs.create": [["key", ...DECIDERS], inProject({ scope: "plan", plan: "A plan" })],
  "runs.list": [[...ANY_KEY, ...ANY_PERSON]],
  "runs.repositories": [[...ANY_KEY, ...ANY_PERSON]],
  "runs.get": [READERS, onRun()],
  "runs.submitPlan": [AUTHORS, onRun({ plan: "Another plan" })],
  "runs.escalate": [AGENTS, onRun({ reason })],
  "runs.decide": [DECIDERS, ({ run, version }) => ({ id: run, decision: "approve", revision: 1, version })],
  "runs.waive": [DECIDERS, onRun({ finding_id: "F1", reason })],
  "runs.ask": [AGENTS, onRun({ questions: [{ text: "For whom?" }] })],
  "runs.answer": [DECIDERS, onRun({ round: 1, answers: [null] })],
  "runs.proposeAnchor": [AGENTS, onRun({ anchor })],
  "runs.documents": [READERS, onRun()],
  "runs.document": [READERS, onRun({ ref_id: MISSING })],
  "runs.agents": [[...ANY_KEY, ...ANY_PERSON]],
  "runs.confirmAnchor": [DECIDERS, onRun({ anchor })],
  "runs.revision": [READERS, onRun({ revision: 1 })],
  "runs.transcript": [READERS, onRun({ transcript: MISSING })],
  "runs.events": [READERS, onRun()],

  "traces.get": [READERS, onTrace()],
  "traces.list": [READERS, onRun()],
  "traces.delegate": [AGENTS, onTrace({ children: [{ brief }] })],
  "traces.report": [AGENTS, onTrace({ attempt: 1, report: {} })],
  "traces.review": [AUTHORS, ({ trace }) => ({ id: trace, child_trace_id: `${MISSING}_1`, attempt: 1, decision: "FAIL", reason })],
  "traces.act": [AGENTS, onTrace({ action_id: "1" })],
  "traces.stop": [AUTHORS, onTrace({ reason })],
  "traces.heartbeat": [AGENTS, onTrace()],
  "traces.token": [["key"], onTrace()],
  "traces.storeContext": [AGENTS, onTrace({ content: "Text", source: "A file", kind: "log", summary: "A log" })],
  "traces.listContext": [READERS, onTrace()],
  "traces.readContext": [READERS, onTrace({ ref_id: MISSING })],
  "traces.protocol": [READERS, onTrace()],
  "traces.validate": [DECIDERS, onTrace({ attempt: 1, outcome: "passed", reason })],
  "traces.grant": [DECIDERS, onTrace()],
  "traces.previewRewind": [DECIDERS, onTrace({ sequence: 1 })],
  "traces.rewind": [DECIDERS, onTrace({ sequence: 1, reason })],
  "traces.children": [READERS, onTrace()],
  "traces.blockers": [READERS, onRun()],
  "traces.history": [READERS, onTrace()],
  "traces.transcript": [READERS, onTrace({ transcript: MISSING })],

  "work.get": [READERS, onRun()],
  "work.evidence": [READERS, onRun({ attempt: 1 })],
  "work.attempt": [READERS, onRun({ attempt: 1 })],
  "work.diffs": [READERS, onRun({ attempt: 1, start: 0, end: 1 })],
  "work.direct": [["key", ...DECIDERS], onRun({ text: "Skip step 3." })],
  "work.start": [["key"], onRun({ base: BASE })],
  "work.submit": [["key"], onRun({ attempt: 1, evidence: evidence() })],
  "work.waive": [DECIDERS, onRun({ command: "npm test", reason })],
  "work.waiveItem": [DECIDERS, onRun({ attempt: 1, text: "It is done.", reason })],
  "work.revoke": [DECIDERS, onRun({ attempt: 1, reason })],
  "work.startSubAgent": [["key"], onTrace({ external_id: "call" })],
  "work.reportSubAgent": [["key"], onTrace({ message: "Done." })],
  "work.reviewSubAgent": [["key"], onTrace({ attempt: 1, can_go_on: true })],

  "coverage.search": [["key", ...MEMBERS], inProject()],
  "coverage.receipt": [["key", ...MEMBERS], onRun()],
  "coverage.publicKey": [["key", ...MEMBERS], inProject()],

  "inbox.list": [ANY_PERSON],
  "inbox.count": [ANY_PERSON],
  "inbox.get": [MEMBERS, onItem()],
  "inbox.acknowledge": [DECIDERS, onItem()],
  "inbox.assign": [DECIDERS, onItem({ to: ADMIN.email })],
  "inbox.snooze": [DECIDERS, onItem({ minutes: 5 })],
  "inbox.readLink": [ANYONE, alarmLink],
  "inbox.acknowledgeByLink": [ANYONE, alarmLink],

  "channels.list": [ADMINS, inProject()],
  "channels.add": [ADMINS, () => ({ project_id, kind: "slack", name: "Ours", url: `${server.url}/api/health` })],
  "channels.change": [ADMINS, inProject({ id: MISSING })],
  "channels.remove": [ADMINS, inProject({ id: MISSING })],
  "channels.test": [ADMINS, inProject({ id: MISSING })],

  "insights.get": [["key", ...MEMBERS], inProject()],
  "insights.runs": [["key", ...MEMBERS], inProject({ figure: FIGURES[0] })],
  "insights.decidedPlans": [["key", ...MEMBERS], inProject()],
  "insights.setPrices": [ADMINS, inProject({ prices: [] })],
  "insights.checks": [DECIDERS, inProject()],
  "insights.countChecks": [ANY_PERSON],
  "insights.check": [DECIDERS, spotCheck],
  "insights.answerCheck": [DECIDERS, async (target) => ({ ...(await spotCheck(target)), answer: "approve" })],

  "links.create": [DECIDERS, onRun()],
  "links.list": [DECIDERS, onRun()],
  "links.revoke": [DECIDERS, async ({ run }) => ({ id: run, link_id: (await newLink(run)).id })],
  "links.open": [ANYONE, async ({ run }) => ({ token: tokenOf((await newLink(run)).url) })],
  "links.read": [ANYONE, async ({ run }) => ({ token: tokenOf((await newLink(run)).url), procedure: "runs.get", input: { id: run } })],

  "system.status": [[...ANY_KEY, ...ANY_PERSON]],
  "system.testReviewers": [[...ANY_KEY, ...DECIDERS, "another project's admin"], () => ({})],
  "live.changes": [ANY_PERSON],

  "session.me": [ANY_PERSON],
  "session.rename": [ANY_PERSON, () => ({ name: "A new name" })],
  "session.changePassword": [ANY_PERSON, () => ({ current_password: "a wrong one", new_password: "a new password" })],
  "session.join": [ANY_PERSON, ({ who }) => invitationToThird(callers[who].email)],
  "session.signInOptions": [ANYONE],
  "session.invitation": [ANYONE, () => invitationToThird()],
  "session.acceptInvitation": [ANYONE, async () => ({ ...(await invitationToThird()), ...ADMIN, name: "Not the one invited" })],
  "session.recover": [["nobody", ...ANY_PERSON], () => ({ token: recoveryToken(server.app.secret, spare.email, Date.now()), password: "a new password" })],

  "devices.startLogin": [ANYONE, () => ({ key_hash: sha256(randomUUID()), device: "A laptop" })],
  "devices.loginOutcome": [ANYONE, () => ({ key_hash: sha256("a key") })],
  "devices.findLogin": [ANY_PERSON, () => ({ code: "BBBB-BBBB" })],
  "devices.approveLogin": [DECIDERS, async () => ({ project_id, code: (await startLogin(server.url)).code })],
  "devices.refuseLogin": [ANY_PERSON, () => ({ code: "BBBB-BBBB" })],
  "devices.list": [ANY_PERSON],
  "devices.revoke": [ANY_PERSON, () => ({ key_id: MISSING })],
  "devices.logOut": [ANY_KEY],

  "projects.list": [ANY_PERSON],
  "projects.create": [["admin", "another project's admin"], () => ({ name: "New" })],
  "projects.rename": [ADMINS, inProject({ name: "Renamed" })],
  "settings.get": [MEMBERS, inProject()],
  "settings.update": [ADMINS, inProject({ max_depth: 8 })],
  "people.list": [MEMBERS, inProject()],
  "people.changeRole": [ADMINS, () => ({ project_id, person_id: spare.id, role: "reviewer" })],
  "people.remove": [ADMINS, () => ({ project_id, person_id: spare.id })],
  "invitations.list": [ADMINS, inProject()],
  "invitations.create": [ADMINS, inProject({ email: "new@example.com", role: "admin" })],
  "invitations.revoke": [ADMINS, async () => ({ project_id, invitation_id: (await invite(server.admin, "new@example.com")).id })],
  "keys.list": [ADMINS, inProject()],
  "keys.create": [ADMINS, inProject({ name: "New" })],
  "keys.revoke": [ADMINS, async () => ({ project_id, key_id: (await newKey(server.admin, project_id)).id })],
  "keys.trust": [ADMINS, async () => ({ project_id, key_id: (await newKey(server.admin, project_id)).id, trusted: true })],
  "audit.list": [ADMINS, inProject()],
  "audit.export": [ADMINS, inProject()],
  "records.export": [["key", ...MEMBERS], onRun()],
  "purges.copies": [ADMINS, onRun()],
  "purges.create": [ADMINS, onRun({ reason })],
  "purges.get": [["key", ...MEMBERS], async ({ run }) => ({ id: (await server.admin.post(`/runs/${run}/purge`, { reason })).run_id })],
};

let server: TestServer;
let callers: Record<Who, RestCaller & { email?: string }>;
let spare: Json;
let third: Json;

const newKey = (admin: RestCaller, project: string) =>
  admin.post(`/projects/${project}/keys`, { name: "A key" });
const newLink = (run: string) => server.admin.post(`/runs/${run}/links`);
const newRun = (agent = server.agent) => agent.post("/runs", { scope: "full", anchor, plan: "# Ours alone" });
const tokenFor = async (run: Json, agent = server.agent) =>
  bearer(server.url, (await agent.get(`/traces/${run.root_trace_id}/token`)).token);

async function invitationToThird(email = "new@example.com") {
  return { token: tokenOf((await invite(third.admin, email, "viewer", third.id)).link) };
}

async function spotCheck({ run }: Target) {
  const data = {
    id: run,
    project_id,
    run_id: run,
    round_index: 1,
    revision: 1,
    reviewer: "A model",
    verdict: "approve",
  };
  await server.app.db.prisma.spotCheck.createMany({ data, skipDuplicates: true });
  return { id: run };
}

async function alarmLink() {
  const run = await newRun();
  await server.agent.post(`/runs/${run.id}/escalations`, { reason });
  const [alarm] = (await server.admin.get(`/inbox?run_id=${run.id}`)).items;
  const { id } = await server.admin.get("/me");
  return { token: tokenOf(acknowledgeLink(server.app, alarm.id, id, Date.now())) };
}

beforeAll(async () => {
  server = await startTestServer();
  const other = await addProject(server);
  third = await addProject(server);
  spare = await addPerson(server, "viewer");
  callers = {
    nobody: restCaller(server.url, {}),
    token: undefined,
    "another run's token": await tokenFor(await newRun()),
    key: server.agent,
    viewer: await addPerson(server, "viewer"),
    reviewer: await addPerson(server, "reviewer"),
    admin: { ...server.admin, email: ADMIN.email },
    "another project's key": bearer(server.url, (await newKey(other.admin, other.id)).key),
    "another project's admin": other.admin,
  };
});
afterAll(() => server.stop());

/** A run whose plan waits for a person. The caller "token" becomes its root's. */
async function newTarget() {
  const run = await newRun();
  callers.token = await tokenFor(run);
  const [item] = (await server.admin.get(`/inbox?run_id=${run.id}`)).items;
  return { run: run.id, trace: run.root_trace_id, version: run.version, item: item.id };
}

async function call(operation: Operation, caller: RestCaller, input: object | undefined) {
  const path = `/api/trpc/${operation.name}`;
  if (operation.name === "records.export") {
    // A file, which only REST can carry.
    const response = await fetch(`${server.url}/api/v1/runs/${(input as Json).id}/export`, {
      headers: caller.headers,
    });
    return { status: response.status, body: { error: { message: await response.text() } } };
  }
  if (operation.type === "mutation") return caller.send("POST", path, input);
  if (operation.type === "query")
    return caller.send("GET", `${path}?input=${encodeURIComponent(JSON.stringify(input ?? {}))}`);
  // Over HTTP a stream answers 200 first, and refuses afterwards.
  const { app } = server;
  const ctx = {
    app,
    caller: await identify(app, createAuth(app), caller.headers),
    idempotencyKey: undefined,
  };
  return operation.call(ctx, input, AbortSignal.abort()).then(
    () => ({ status: 200, body: {} as Json }),
    (error) => ({ status: ERROR_STATUS[requestErrorOf(error).code], body: {} as Json }),
  );
}

/** A call that got past the guards may still meet the wrong state, or miss something within its target. */
function outcomeOf({ status, body }: { status: number; body: Json }) {
  const hidden =
    status === 404 &&
    !/no (such )?(transcript|channel|ref|document|child|finding|action|attempt|device)/.test(
      body.error.message,
    );
  return [200, 400, 404, 409].includes(status) && !hidden ? "admitted" : status;
}

function refusalFor(who: Who, may: Who[]) {
  if (who === "nobody") return 401;
  // Where its like in our project would be admitted, an outsider must not learn that the target exists.
  const like = { "another project's key": "key", "another project's admin": "admin" }[who];
  return may.includes(like) ? 404 : 403;
}

test("every procedure has a rule, and every rule a procedure", () => {
  expect(OPERATIONS.map(({ name }) => name).sort()).toEqual(Object.keys(RULES).sort());
});

test.each(OPERATIONS.filter(({ name }) => name in RULES))("who may call $name", async (operation) => {
  const [may, inputOf] = RULES[operation.name];
  const outcomes = {};
  let target = await newTarget();
  for (const who of CALLERS) {
    const input = await inputOf?.({ ...target, who });
    // Otherwise a 400 for the input would pass for getting in.
    expect(operation.input.safeParse(input ?? {}).error).toBeUndefined();
    const answer = await call(operation, callers[who], input);
    outcomes[who] = outcomeOf(answer);
    if (who.startsWith("another project") && operation.meta.rule !== "public") {
      expect(JSON.stringify(answer.body)).not.toMatch(new RegExp(`Ours alone|${project_id}|${target.run}`));
    }
    if (operation.type === "mutation" && answer.status === 200) target = await newTarget();
  }
  expect(outcomes).toEqual(
    Object.fromEntries(CALLERS.map((who) => [who, may.includes(who) ? "admitted" : refusalFor(who, may)])),
  );
});

test("a trace's token ends with the key that it came from", async () => {
  const { id, key } = await newKey(server.admin, project_id);
  const agent = bearer(server.url, key);
  const run = await newRun(agent);
  const token = await tokenFor(run, agent);
  await token.get(`/traces/${run.root_trace_id}`);
  await server.admin.post(`/projects/${project_id}/keys/${id}/revocation`);
  expect((await token.send("GET", `/traces/${run.root_trace_id}`)).status).toBe(401);
});
