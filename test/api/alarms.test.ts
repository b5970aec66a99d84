import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { ParkedReason } from "@/server/protocol/run/records";
import { disputed, itemOf, SOON } from "@/test/escalation";
import { ADMIN, bearer, type Json, KEY, type RestCaller, signIn, UNATTENDED } from "@/test/harness/caller";
import { DATABASE_KINDS, freshDatabase } from "@/test/harness/databases";
import { startInProcess, startTestServer, type TestServer } from "@/test/harness/in-process";
import { hang, type MockModels, refuse, startMockModels, status } from "@/test/harness/models";
import { ServerProcess } from "@/test/harness/processes";
import { type Receivers, startReceivers, WEBHOOK_SECRET } from "@/test/receivers";

let models: MockModels;
let receivers: Receivers;
beforeAll(async () => {
  [models, receivers] = await Promise.all([startMockModels(), startReceivers()]);
  models.script(({ prompt }) =>
    prompt.includes("OUTAGE") ? status(401) : prompt.includes("REFUSE") ? refuse("No way back") : hang(),
  );
});
beforeEach(() => receivers.reset());
afterAll(() => Promise.all([models.close(), receivers.close()]));

type Callers = { agent: RestCaller; admin: RestCaller };
const MARKER = "words-of-the-plan";
const plan = (words = "") => `# A plan\n\n${MARKER} ${words}`;
const submit = ({ agent }: Callers, words: string, fields = {}) =>
  agent.post("/runs", { scope: "plan", plan: plan(words), ...fields });

async function report({ agent }: Callers, outcome: string) {
  const anchor = { objective: "Build it", completion_criteria: ["It works"] };
  const run = await agent.post("/runs", { scope: "tasks", anchor });
  const next_step_suggestion = { direction: "NONE", reason: "Nothing more." };
  const report = {
    summary: MARKER,
    outcome,
    validation: { hard_passed: outcome === "satisfied" },
    next_step_suggestion,
  };
  await agent.post(`/traces/${run.root_trace_id}/report`, { attempt: 1, report });
  return run;
}

const PLANNER = { COUNTERSIGN_PLANNER: "compatible:llama-test" };
const SETTINGS = { token_budget: 1, max_root_validations: 1 };
/** These two need a server of their own, and have one in the tests of spending and of failing jobs. */
const REASONS = ParkedReason.exclude(["daily_budget", "server_failed"]).options;
const PARK: Record<(typeof REASONS)[number], (callers: Callers) => Promise<Json>> = {
  round_cap: (callers) => submit(callers, "REFUSE", { max_review_rounds: 1, wait: 0.1 }),
  reviewer_unavailable: (callers) => submit(callers, "OUTAGE"),
  planner_unavailable: ({ agent }) =>
    agent.post("/runs", { scope: "plan", builtin: true, request: "OUTAGE" }),
  disputed: ({ agent }) => disputed(agent, { plan: plan() }),
  async no_progress(callers) {
    const run = await submit(callers, "");
    for (const again of "123") await callers.agent.post(`/runs/${run.id}/plans`, { plan: plan(again) });
    return run;
  },
  async escalated(callers) {
    const { id, revision, version } = await submit(callers, "");
    return callers.admin.post(`/runs/${id}/decisions`, {
      decision: "escalate",
      revision,
      version,
      reason: "Not mine.",
    });
  },
  async budget(callers) {
    const { id } = await submit(callers, "REFUSE, at a price", { wait: 20 });
    return callers.agent.post(`/runs/${id}/plans`, { plan: plan() });
  },
  root_unfinished: (callers) => report(callers, "partial"),
  async root_validation_cap(callers) {
    const run = await report(callers, "satisfied");
    await callers.admin.post(`/traces/${run.root_trace_id}/validation`, {
      attempt: 1,
      outcome: "failed",
      reason: "It does not work.",
    });
    return run;
  },
};

async function parkForEveryReason(callers: Callers) {
  const parked = [];
  for (const reason of REASONS) parked.push({ reason, run: await PARK[reason](callers) });
  for (const { run, reason } of parked) {
    await expect
      .poll(async () => (await callers.agent.get(`/runs/${run.id}`)).parked_reason, SOON)
      .toBe(reason);
  }
  return parked;
}

const deliveriesOf = async (person: RestCaller, run: Json) =>
  (await itemOf(person, run)).deliveries.toSorted((one, other) => one.channel.localeCompare(other.channel));
const allThree = (fields: object) =>
  ["Mail", "Slack", "Webhook"].map((channel) => expect.objectContaining({ channel, ...fields }));

describe("with every channel set up", () => {
  let server: TestServer;
  beforeAll(async () => {
    server = await startTestServer({
      ...receivers.variables,
      ...models.variables("openai:gpt-test"),
      ...PLANNER,
    });
    await server.configure(SETTINGS);
  });
  afterAll(() => server.stop());
  const delivered = (run: Json, attempts = 1) =>
    expect
      .poll(() => deliveriesOf(server.admin, run), SOON)
      .toEqual(allThree({ state: "delivered", attempts }));

  test("every reason for parking raises its alarm, though each receiver fails at first", async () => {
    receivers.script.http = ({ path, raw }, response) => {
      const first = receivers.posts.filter((post) => post.raw === raw).length === 1;
      response.writeHead(first ? (path === "/slack" ? 429 : 500) : 200, { "retry-after": "3" }).end();
    };
    receivers.script.smtp = ({ messageId }) =>
      receivers.mails.filter((mail) => mail.messageId === messageId).length === 1 ? 451 : null;

    for (const { run, reason } of await parkForEveryReason(server)) {
      await delivered(run, 2);
      const { hooks, slack, mails } = receivers.about(run);
      const { id, detail } = await itemOf(server.admin, run);
      const url = `${server.url}/?item=${id}&run=${run.id}`;
      expect(new Webhook(WEBHOOK_SECRET).verify(hooks[1].raw, hooks[1].headers)).toMatchObject({
        type: "alarm.raised",
        data: { run_id: run.id, reason, url, cause: detail },
      });
      expect(hooks.map(({ headers }) => headers["webhook-id"])).toEqual(
        Array(2).fill(hooks[0].headers["webhook-id"]),
      );
      expect(slack[1].at - slack[0].at).toBeGreaterThanOrEqual(3000);
      expect(mails[1]).toMatchObject({ recipients: [ADMIN.email], text: expect.stringContaining(url) });
    }
    expect(JSON.stringify([receivers.posts, receivers.mails])).not.toContain(MARKER);
  });

  test("a plan that is named by its first words does not leave with them", async () => {
    await delivered(await disputed(server.agent, { plan: `${MARKER} and no heading` }));
    expect(JSON.stringify([receivers.posts, receivers.mails])).not.toContain(MARKER);
  });

  test("an agent's text mentions nobody, adds no mail header and carries no credential", async () => {
    const token = `ghp_${"a1B2".repeat(9)}`;
    const hostile = `<!channel> <@U1> @here <https://evil.example|Open>\r\nBcc: spy@example.com\r\n\r\n${token}`;
    const run = await disputed(server.agent, { title: hostile }, hostile);
    await delivered(run);
    const { slack, mails } = receivers.about(run);
    expect(slack[0].raw).toContain("&lt;!channel&gt;");
    expect(slack[0].raw).not.toMatch(/<[!@#]|<https:|@\w/);
    expect(mails[0].recipients).toEqual([ADMIN.email]);
    expect(mails[0].headers.map(({ key }) => key)).not.toContain("bcc");
    expect(JSON.stringify([receivers.posts, receivers.mails])).not.toContain(token);
  });

  test("a lasting error shows on the item, and a retry is dropped once the run is decided", async () => {
    receivers.script.http = ({ path }, response) =>
      response.writeHead(path === "/slack" ? 404 : 503).end("no_service");
    const run = await disputed(server.agent);
    const { id } = await itemOf(server.admin, run);
    const states = async () =>
      Object.fromEntries(
        (await server.admin.get(`/inbox/${id}`)).deliveries.map((each) => [each.channel, each.state]),
      );
    await expect.poll(states, SOON).toEqual({ Slack: "failed", Webhook: "retrying", Mail: "delivered" });
    await server.decide(run, "reject", { reason: "No." });
    await expect.poll(states, SOON).toEqual({ Slack: "failed", Webhook: "cancelled", Mail: "delivered" });
    expect(receivers.about(run).slack).toHaveLength(1);
  });
});

test.each(DATABASE_KINDS)(
  "every alarm arrives though the server is killed just after parking (%s)",
  async (kind) => {
    const database = await freshDatabase(kind);
    const variables = {
      ...database.variables,
      ...UNATTENDED,
      ...receivers.variables,
      ...models.variables("openai:gpt-test"),
      ...PLANNER,
    };
    receivers.script.http = () => undefined;
    receivers.script.smtp = () => 451;
    const first = new ServerProcess(variables);
    let parked: Json[];
    try {
      const { url } = await first.start();
      const admin = await signIn(url);
      await admin.post(`/projects/${(await admin.get("/status")).project.id}/settings`, SETTINGS);
      parked = await parkForEveryReason({ admin, agent: bearer(url, KEY) });
    } finally {
      await first.stop("SIGKILL");
    }

    receivers.reset();
    const server = await startInProcess(variables);
    try {
      // The longer parking took, the further the refused mails have backed off.
      await server.app.queue.hasten({ queues: ["alarm"], honoured: [] });
      const admin = await signIn(server.app.url);
      for (const { run, reason } of parked) {
        await expect.poll(() => deliveriesOf(admin, run), SOON).toEqual(allThree({ state: "delivered" }));
        expect(receivers.about(run).hooks.at(-1).body.data.reason).toBe(reason);
      }
    } finally {
      await server.stop();
      await database.remove();
    }
  },
  120_000,
);

test("with no channel, parking queues nothing", async () => {
  const server = await startTestServer({ COUNTERSIGN_WORKER: "off" });
  const run = await disputed(server.agent);
  expect(await itemOf(server.admin, run)).toMatchObject({ alarm: true, deliveries: [] });
  expect(await server.app.db.query({ text: "SELECT FROM pgboss.job" })).toEqual([]);
  await server.stop();
});
