import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { PAST_WORK } from "@/demo/content/past-work";
import { startDemo } from "@/demo/start-demo";
import { PACKAGE_ROOT } from "@/local/package-root";
import { CHAIN_START, loadEvents, nextLink } from "@/server/engine/store/events";
import { log } from "@/server/log";
import { type Json, type RestCaller, restCaller } from "./harness/caller";

const folder = mkdtempSync(join(tmpdir(), "countersign-test-"));
const SOON = { timeout: 40_000, interval: 100 };
let demo: Awaited<ReturnType<typeof startDemo>>;
let visitor: RestCaller;

beforeAll(async () => {
  log.level = "error";
  demo = await startDemo(folder, 0, () => async (_, response) => void response.end("page"));
  visitor = restCaller(demo.url, {});
});
afterAll(async () => {
  await demo.stop();
  expect(readdirSync(folder)).toEqual([]);
  rmSync(folder, { recursive: true });
});

const order = (action: string, until?: string) => visitor.post("/api/demo", { action, until });
const read = ({ id }: Json) => visitor.get(`/runs/${id}`);
const allRuns = async () => (await visitor.get("/runs?limit=1000")).items;
const titled = async (start: string) => read((await allRuns()).find(({ title }) => title.startsWith(start)));
const tracesOf = async ({ id }: Json) => (await visitor.get(`/runs/${id}/traces?limit=1000`)).items;
const becomes = (run: Json, state: object) => expect.poll(() => read(run), SOON).toMatchObject(state);

async function decide(run: Json, decision: string) {
  const { revision, version } = await read(run);
  return visitor.post(`/runs/${run.id}/decisions`, {
    decision,
    revision,
    version,
    reason: "Think of the tills.",
  });
}

async function playToTheEnd() {
  const { playback } = await demo.stage();
  await playback.hurry(() => playback.state === "finished");
  return titled("Erase");
}

test("it opens on a plan approved in round two, and one alarm for Adam", async () => {
  const prices = await titled("Store prices");
  expect(prices).toMatchObject({ status: "completed", approved_revision: 2, builtin: "planning" });
  expect(prices.findings.map(({ status }) => status)).toEqual(Array(4).fill("resolved"));
  expect(prices.rounds.map(({ independence }) => independence)).toEqual(["verified", "verified"]);
  const { plan } = await visitor.get(`/runs/${prices.id}/plans/1`);
  for (const { quote } of prices.findings) expect(plan).toContain(quote);

  const { items } = await visitor.get("/inbox");
  expect(items).toMatchObject([{ reason: "round_cap", owner: { name: "Adam (demo persona)" } }]);
  expect((await titled("Replace the leaked")).findings.map(({ status }) => status)).toEqual([
    "open",
    "resolved",
    "resolved",
  ]);
});

test("its history has ended, spans weeks, fills Insights, and has unbroken hash chains", async () => {
  const past = (await allRuns()).slice(3);
  expect(past).toHaveLength(PAST_WORK.length);
  expect(Date.now() - Date.parse(past.at(-1).created_at)).toBeGreaterThan(21 * 86_400_000);
  for (const run of past) {
    expect(run.waiting_on, run.title).toBe("nobody");
    expect(Date.parse(run.updated_at)).toBeLessThan(Date.now());
    let hash = CHAIN_START;
    for (const stored of await loadEvents((await demo.stage()).app.db, run.id, 0, 1000)) {
      hash = nextLink(hash, JSON.stringify(stored.event));
      expect(stored.hash).toEqual(hash);
    }
  }
  const checked = async () => (await visitor.get("/insights/runs?figure=checks")).items.length;
  await expect.poll(checked, SOON).toBeGreaterThan(0);
  expect((await visitor.get("/insights/runs?figure=runs&limit=1000")).items).toHaveLength(past.length + 3);
});

test("a step is one move, and the tree ends with a catch, a revised brief, a replan and a rewind", async () => {
  const before = await titled("Erase");
  expect(await order("step")).toMatchObject({ state: "paused" });
  expect((await read(before)).sequence).toBeGreaterThan(before.sequence);

  const caught = new URL((await order("reach", "caught")).places.caught, demo.url).searchParams.get("trace");
  expect(await visitor.get(`/traces/${caught}`)).toMatchObject({
    status: "awaiting_review",
    task_report: { outcome: "satisfied" },
    task_report_validation: { outcome: "failed", criteria: [{ met: true }, { met: false }] },
  });

  const run = await playToTheEnd();
  expect(run.status).toBe("completed");
  expect(await visitor.get(`/traces/${caught}`)).toMatchObject({
    status: "accepted",
    attempt: 2,
    task_brief_version: 2,
  });
  const statuses = (await tracesOf(run)).map(({ status }) => status);
  expect(statuses.filter((status) => status === "accepted")).toHaveLength(56);
  expect(statuses.filter((status) => status !== "accepted").sort()).toEqual([
    "abandoned",
    "abandoned",
    "abandoned",
    "superseded",
  ]);
  expect(Object.keys((await visitor.get("/api/demo")).places)).toEqual(
    expect.arrayContaining(["revised", "replanned", "rewound"]),
  );
});

test("whatever a visitor starts or sends back gets an answer", async () => {
  const pasted = await visitor.post("/runs", { scope: "plan", plan: "Drop the orders table." });
  const asked = await visitor.post("/runs", {
    scope: "full",
    request: "Should we sell gift cards?",
    builtin: true,
  });
  const [alarm, old] = [await titled("Replace the leaked"), await titled("Add passkeys")];
  await decide(alarm, "request_changes");
  await decide(old, "request_changes");

  await becomes(asked, { waiting_on: "person" });
  await visitor.post(`/runs/${asked.id}/answers`, { round: 1, answers: ["The board", null] });
  await becomes(asked, { proposed_anchor: { constraints: ["Written for: The board"] } });
  await visitor.post(`/runs/${asked.id}/anchor`, { anchor: (await read(asked)).proposed_anchor });

  await becomes(pasted, { status: "completed", approved_revision: 2 });
  // After a person's refusal, the last word is a person's.
  await becomes(alarm, { revision: 4, status: "active", waiting_on: "person" });
  await becomes(old, { revision: 2, status: "active", waiting_on: "person" });
  (await demo.stage()).playback.pace.hurried = true;
  await becomes(asked, { status: "completed", approved_revision: 2, trace_count: 5 });
});

test("a reset brings the opening back, and the tree survives a meddling visitor", async () => {
  const { stage } = await visitor.get("/api/demo");
  const status = await order("reset");
  expect(status.state).toBe("ready");
  expect(readdirSync(folder)).toEqual([status.stage]);
  expect(status.stage).not.toBe(stage);
  expect(await allRuns()).toHaveLength(PAST_WORK.length + 3);

  const run = await titled("Erase");
  await order("reach", "caught");
  await visitor.post(`/traces/${run.root_trace_id}/rewind`, { sequence: run.sequence, reason: "Again." });
  const branch = (await tracesOf(run)).find(({ depth }) => depth === 1);
  await visitor.post(`/traces/${branch.id}/stop`, { reason: "Stop that." });
  await decide(run, "request_changes");
  await becomes(run, { revision: 2, waiting_on: "person" });
  expect((await order("step")).said).toMatch(/waits for you/);
  await decide(run, "approve");
  expect((await playToTheEnd()).status).toBe("completed");
});

test("only the demo's own port does without sign-in, and not for other sites' pages", async () => {
  const { app } = await demo.stage();
  const sources = readdirSync(join(PACKAGE_ROOT, "server"), { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".ts"))
    .filter((file) =>
      /@\/(components\/)?demo\b/.test(readFileSync(join(PACKAGE_ROOT, "server", file), "utf8")),
    );
  expect(sources).toEqual([]);
  expect(app.env.HOST).toBe("127.0.0.1");
  expect((await fetch(demo.url)).headers.getSetCookie()).toEqual([]);

  const foreign = { origin: "https://elsewhere.example" };
  expect((await visitor.send("POST", "/api/demo", { action: "reset" }, foreign)).status).toBe(403);
  expect((await visitor.send("POST", "/runs", { scope: "plan", plan: "A plan" }, foreign)).status).toBe(403);
  expect((await visitor.send("POST", "/api/demo", { action: "explode" })).status).toBe(400);
  expect((await visitor.send("POST", "/api/auth/sign-out", {})).status).toBe(409);
  expect((await visitor.get("/me")).name).toBe("Adam (demo persona)");
});
