import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { importRun } from "@/server/features/records/import-run";
import { checkSilentRuns } from "@/server/features/runs/silence";
import type { Json } from "@/test/harness/caller";
import { DATABASE_KINDS } from "@/test/harness/databases";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import { approve, type MockModels, refuse, startMockModels, status } from "@/test/harness/models";
import { DEFAULT_PROJECT } from "@/test/team";

const [GPT, CLAUDE] = ["openai:gpt-test", "anthropic:claude-test"];
const MINUTE = 60_000;
const pass = (minutes: number) => vi.setSystemTime(Date.now() + minutes * MINUTE);
const reason = "Because I say so.";

describe.each(DATABASE_KINDS)("a known history, on the %s database", (kind) => {
  // Within a process, run ids never go back in time.
  const year = 2031 + DATABASE_KINDS.indexOf(kind);
  let models: MockModels;
  let server: TestServer;
  let down = false;
  const ids: Record<string, string> = {};
  /** What the scripted vendor billed, by the day of the call. */
  const bill: { day: string; model: string; forPlan: boolean; input: number; output: number }[] = [];
  const insights = (query = "") => server.admin.get(`/insights?${query}`);
  const read = (run: Json) => server.admin.get(`/runs/${run.id}`);
  const decide = async (run: Json, decision: string) => server.decide(await read(run), decision, { reason });

  function replyTo(prompt: string) {
    if (!prompt.startsWith("You are reviewing a plan")) {
      const criteria = [{ index: 1, met: !prompt.includes("Hollow claim"), evidence: "See the report." }];
      return JSON.stringify({ reason, criteria, constraints: [], issues: [], retry_from: null });
    }
    if (prompt.includes("Mumble")) return "Hard to say.";
    return JSON.stringify(prompt.includes("Risky") ? refuse("No way back") : approve(prompt));
  }

  async function start(name: string, plan: string, fields = {}) {
    const author = { model: "claude-author" };
    const run = await server.agent.post("/runs", {
      scope: "plan",
      title: name,
      plan,
      author,
      wait: 20,
      ...fields,
    });
    ids[name] = run.id;
    return run;
  }

  /** Vitest's own polling would move the fake clock. */
  async function reaches(path: string, wanted: string) {
    while ((await server.admin.get(path)).status !== wanted) await sleep(10);
  }

  async function park(name: string, plan: string, fields = {}) {
    const run = await start(name, plan, { ...fields, wait: 0 });
    await reaches(`/runs/${run.id}`, "parked");
    return run;
  }

  /** Every plan review takes a minute, and people and agents take what is written here. */
  async function plans() {
    await start("at once", "Fine");
    const second = await start("second try", "Risky");
    await insights();
    pass(10);
    await server.agent.post(`/runs/${second.id}/plans`, { plan: "Fine now", wait: 20 });

    const overruled = await park("overruled", "Risky too", { max_review_rounds: 1 });
    await insights();
    pass(3);
    const [item] = (await server.admin.get("/inbox")).items;
    await server.admin.post(`/inbox/${item.id}/acknowledge`);
    expect((await insights()).acknowledge_ms).toMatchObject({ of: 1, mean: 3 * MINUTE });
    pass(17);
    await decide(overruled, "approve");

    vi.setSystemTime(`${year}-02-01T09:00:00Z`);
    await decide(
      await start("revoked", "Fine at first", { author: { model: "gpt-author" } }),
      "request_changes",
    );
    await start("unclear", "Mumble", { author: { model: "gpt-author" } });
    down = true;
    const held = await park("outage", "Fine, unread", { author: null });
    pass(25);
    await decide(held, "approve");
    down = false;
  }

  async function tasks() {
    const anchor = { objective: "Build it", completion_criteria: ["It works"] };
    const run = await server.agent.post("/runs", {
      scope: "tasks",
      title: "tasks",
      anchor,
      author: { model: "claude-author" },
    });
    ids.tasks = run.id;
    const reports = [
      ["Solid claim", "satisfied"],
      ["Hollow claim", "satisfied"],
      ["Hollow claim", "partial"],
      ["Hollow claim", "satisfied", { model: "gpt-author" }],
    ];
    const brief = { ...anchor, reason, expected_outputs: ["Code"] };
    await server.agent.post(`/traces/${run.root_trace_id}/children`, {
      children: reports.map(([, , author]) => ({ brief, author })),
    });
    for (const [index, [summary, outcome]] of reports.entries()) {
      const report = {
        summary,
        outcome,
        validation: { hard_passed: true },
        next_step_suggestion: { direction: "NONE", reason },
      };
      const path = `/traces/${run.id}_${index + 1}`;
      await server.agent.post(`${path}/report`, { attempt: 1, report });
      await reaches(path, "awaiting_review");
      if (index === 1) await insights();
    }
  }

  beforeAll(async () => {
    vi.useFakeTimers({ toFake: ["Date"], now: new Date(`${year}-01-31T09:00:00Z`) });
    models = await startMockModels();
    models.script(({ prompt, model }) => {
      if (down) return status(401);
      const [reply, forPlan] = [replyTo(prompt), prompt.startsWith("You are reviewing a plan")];
      if (forPlan) pass(prompt.includes("Mumble") ? 0.5 : 1);
      const [input, output] = [prompt, reply].map((text) => Math.ceil(text.length / 4));
      bill.push({ day: new Date().toISOString().slice(0, 10), model, forPlan, input, output });
      return reply;
    });
    server = await startTestServer(models.variables(`${GPT},${CLAUDE}`), kind);
    await server.configure({ spot_check_percent: 0 });
    await plans();
    await tasks();
  });

  afterAll(async () => {
    vi.useRealTimers();
    await server.stop();
    await models.close();
  });

  const share = ({ count, of }: Json) => `${count}/${of}`;
  const titles = async (query: string) =>
    (await server.admin.get(`/insights/runs?${query}`)).items.map((run: Json) => run.title);
  const tokensOf = (calls: typeof bill) => calls.reduce((sum, { input, output }) => sum + input + output, 0);

  test("every figure is the one worked out by hand", async () => {
    const { runs, complete, trust, rounds, parking, waiting_ms, acknowledge_ms } = await insights();
    expect([runs, complete]).toEqual([7, true]);
    expect(Object.fromEntries(Object.entries(trust).map(([name, rate]) => [name, share(rate)]))).toEqual({
      refused: "3/6",
      overruled: "1/3",
      revoked: "1/3",
      waived: "1/3",
      contradicted: "2/3",
      unclear: "1/10",
      outages: "1/7",
      agreement: "0/0",
      agreement_on_approvals: "0/0",
      agreement_on_refusals: "0/0",
    });
    expect(trust.refused).toMatchObject({
      rate: 0.5,
      low: expect.closeTo(0.1876, 4),
      high: expect.closeTo(0.8124, 4),
    });
    expect(trust.agreement).toMatchObject({ rate: null, low: null, high: null });
    expect([rounds.mean, ...rounds.bands.map(share)]).toEqual([1.25, "1/5", "3/5", "1/5", "0/5", "0/5"]);
    expect(share(parking.any)).toBe("2/7");
    expect(
      parking.reasons.filter(({ count }) => count).map((rate) => `${rate.figure} ${share(rate)}`),
    ).toEqual(["round_cap 1/7", "reviewer_unavailable 1/7"]);
    expect(waiting_ms).toMatchObject({
      model: { of: 6, total: 6 * MINUTE },
      agent: { of: 1, total: 10 * MINUTE },
      person: { of: 2, total: 45 * MINUTE },
    });
    expect([acknowledge_ms.mean, ...acknowledge_ms.bands.map(share)]).toEqual([
      14 * MINUTE,
      "1/2",
      "1/2",
      "0/2",
      "0/2",
    ]);
  });

  test("pairs and periods part the same history", async () => {
    const { pairs } = await insights();
    expect(
      pairs.map((pair) => [pair.author, pair.reviewer, pair.runs, share(pair.trust.contradicted)]),
    ).toEqual([
      ["claude-author", GPT, 4, "1/2"],
      ["gpt-author", CLAUDE, 2, "1/1"],
      ["", "", 1, "0/0"],
    ]);
    expect(share((await insights(`reviewer=${CLAUDE}`)).trust.revoked)).toBe("1/1");
    expect((await insights("author=")).runs).toBe(1);
    const periods = [
      `to=${year}-01-31`,
      `from=${year}-02-01`,
      `from=${year}-01-31&to=${year}-02-01`,
      `to=${year}-01-30`,
    ];
    expect(await Promise.all(periods.map(async (period) => (await insights(period)).runs))).toEqual([
      3, 4, 7, 0,
    ]);
  });

  test("a figure opens the runs behind it, a page at a time", async () => {
    expect(await titles("figure=refusals")).toEqual(["unclear", "overruled", "second try"]);
    expect(await titles(`figure=refusals&reviewer=${GPT}`)).toEqual(["overruled", "second try"]);
    expect(await titles(`figure=parked&from=${year}-02-01`)).toEqual(["outage"]);
    expect(await titles("figure=runs&author=")).toEqual(["outage"]);
    const seen: string[] = [];
    let cursor = "";
    do {
      const page = await server.agent.get(`/insights/runs?figure=runs&limit=2&cursor=${cursor}`);
      seen.push(...page.items.map((run: Json) => run.id));
      cursor = page.next_cursor;
    } while (cursor);
    expect(seen).toEqual(Object.values(ids).reverse());
  });

  test("cost is the vendor's bill at the admin's prices, and unknown without them", async () => {
    const setPrices = (prices: object[]) =>
      server.admin.post(`/projects/${DEFAULT_PROJECT}/prices`, { prices });
    const cost = (calls: typeof bill) => {
      const each = calls.map(({ model, input, output }) =>
        model === "gpt-test" ? 2 * input + 8 * output : 3 * input + 15 * output,
      );
      return expect.closeTo(each.reduce((sum, one) => sum + one) / 1e6, 10);
    };
    const [january, february] = [`${year}-01-31`, `${year}-02-01`].map((day) =>
      bill.filter((call) => call.day === day),
    );
    expect((await insights()).spending).toMatchObject({
      tokens: tokensOf(bill),
      cost: null,
      per_plan: { cost: null },
    });

    const gpt = { reviewer: GPT, input: 2, output: 8 };
    await setPrices([gpt]);
    expect((await insights()).spending).toMatchObject({
      cost: null,
      priced_cost: cost(bill.filter(({ model }) => model === "gpt-test")),
      months: [
        { month: `${year}-02`, tokens: tokensOf(february), cost: null },
        { month: `${year}-01`, tokens: tokensOf(january), cost: cost(january) },
      ],
    });

    await setPrices([gpt, { reviewer: CLAUDE, input: 3, output: 15 }]);
    const { spending } = await insights();
    const forPlans = bill.filter(({ forPlan }) => forPlan);
    expect(spending).toMatchObject({
      cost: cost(bill),
      per_plan: { plans: 5, tokens: tokensOf(forPlans) / 5 },
    });
    expect(spending.per_plan.cost * 5).toEqual(cost(forPlans));
    await expect(setPrices([gpt, gpt])).rejects.toThrow("one price");
  });

  test.each([`from=${year}-02-30`, `from=${year}-02-02&to=${year}-02-01`, "to=9999-01-01", "author=%00"])(
    "%s is refused",
    async (query) => {
      expect((await server.admin.send("GET", `/insights?${query}`)).body.code).toBe("bad_input");
    },
  );

  test("counting it all afresh gives what counting along the way gave", async () => {
    const before = await insights();
    await server.app.db.query({ text: "TRUNCATE tallies, totals" });
    await server.restart();
    expect(await insights()).toEqual(before);
  });

  test("an imported run does not count", async () => {
    const before = await insights();
    const file = await fetch(`${server.url}/api/v1/runs/${ids.overruled}/export`, server.admin);
    const runs = () => server.app.db.prisma.run.count();
    const access = { ...server.app.db, announce: async (change) => server.app.changes.publish(change) };
    await importRun(access, Readable.from(Buffer.from(await file.text())), undefined, () => {});
    expect([await runs(), await insights()]).toEqual([8, before]);
  });

  test("a purged run leaves the figures, and so does its author's name", async () => {
    for (const name of ["overruled", "revoked", "unclear", "tasks"]) {
      const { runs } = await insights();
      await server.admin.post(`/runs/${ids[name]}/purge`, { reason });
      expect((await insights()).runs).toBe(runs - 1);
    }
    const { trust, pairs } = await insights();
    expect([trust.refused, trust.overruled, trust.revoked].map(share)).toEqual(["1/3", "0/1", "0/2"]);
    expect(pairs.map(({ author }) => author)).toEqual(["claude-author", ""]);
    expect(await server.app.db.prisma.total.count({ where: { author: "gpt-author" } })).toBe(0);
  });

  test("the week of silence before an abandoned plan is stopped is no wait", async () => {
    const { agent } = (await insights()).waiting_ms;
    const run = await start("abandoned", "Risky");
    pass(8 * 24 * 60);
    await checkSilentRuns(server.app);
    expect((await server.agent.get(`/runs/${run.id}`)).status).toBe("stopped");
    expect((await server.agent.get("/insights")).waiting_ms.agent).toEqual(agent);
  });
});
