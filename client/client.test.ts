import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { PACKAGE_ROOT } from "@/local/package-root";
import { type Gate, riskyPlan, safePlan, startGate } from "@/test/command";
import { KEY } from "@/test/harness/caller";
import { type Client, CountersignError, createClient } from "./index";

let gate: Gate;
let client: Client;
beforeAll(async () => {
  gate = await startGate();
  client = createClient({ url: gate.server.url, key: KEY });
});
afterAll(() => gate.stop());

test("gatePlan gives the findings, and then the approval of the next revision", async () => {
  const refused = await client.gatePlan({ plan: riskyPlan("Gate"), external_id: "gate" });
  expect(refused).toMatchObject({
    approved: false,
    outcome: "changes_requested",
    open_findings: [{ id: "F1" }],
  });
  const approved = await client.gatePlan({ plan: safePlan("Gate"), external_id: "gate" });
  expect(approved).toMatchObject({
    approved: true,
    approved_plan: safePlan("Gate"),
    run: { id: refused.run.id },
  });
});

test("a wait outlasts a restart, and a person's edit is not an approval of the text that was sent", async () => {
  const waiting = client.gatePlan({ plan: riskyPlan("Restart"), max_review_rounds: 1 });
  await expect.poll(async () => (await gate.find("Restart"))?.status, { timeout: 20_000 }).toBe("parked");
  await gate.server.restart();
  await gate.decide("Restart", "approve", { reason: "Narrowed.", plan: "Less." });
  expect(await waiting).toMatchObject({
    approved: false,
    outcome: "other_text_approved",
    approved_plan: "Less.",
  });
});

test("a wait can be cancelled", async () => {
  const { run } = await client.gatePlan(
    { plan: riskyPlan("Cancel"), max_review_rounds: 1 },
    { timeoutSeconds: 0 },
  );
  const cancel = new AbortController();
  const waiting = client.waitForRun(run, { signal: cancel.signal });
  cancel.abort(new Error("Enough."));
  await expect(waiting).rejects.toThrow("Enough.");
});

test("a call whose answer is lost, and then meets a 503, takes effect once", async () => {
  const keys: unknown[] = [];
  const flaky = createServer((incoming, response) => {
    const attempt = incoming.method === "POST" && keys.push(incoming.headers["idempotency-key"]);
    if (attempt === 2) return void response.writeHead(503).end("Bad gateway");
    const { method, headers } = incoming;
    const forwarded = request(gate.server.url + incoming.url, { method, headers }, (answer) => {
      if (attempt === 1) answer.resume().on("end", () => response.destroy());
      else answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    });
    incoming.pipe(forwarded);
  });
  await once(flaky.listen(0, "127.0.0.1"), "listening");

  await createClient({ url: `http://127.0.0.1:${flaky.address().port}`, key: KEY }).createRun({
    scope: "plan",
    plan: safePlan("Once"),
  });
  expect(keys).toEqual(Array(3).fill(keys[0]));
  expect((await client.listRuns()).items.filter(({ title }) => title === "Once")).toHaveLength(1);
  flaky.close();
});

test("a server that never answers, or stops midway, is given up on", async () => {
  const stuck = createServer(({ url }, response) => url.includes("health") && response.write("{"));
  await once(stuck.listen(0, "127.0.0.1"), "listening");
  const options = {
    url: `http://127.0.0.1:${stuck.address().port}`,
    key: KEY,
    answerSeconds: 0.1,
    retrySeconds: 0,
  };
  await expect(createClient(options).status()).rejects.toMatchObject({ code: "unreachable" });
  await expect(createClient(options).health()).rejects.toMatchObject({ code: "unreachable" });
  stuck.close();
});

test("a refusal is a typed error with the server's code, message and issues", async () => {
  const error = await client.createRun({ scope: "plan", plan: " " }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(CountersignError);
  expect(error).toMatchObject({ code: "bad_input", status: 400, issues: [{ path: ["plan"] }] });
});

test("onSent is called once for an attempt that is answered", async () => {
  let sent = 0;
  await client.status({ onSent: () => sent++ });
  expect(sent).toBe(1);
});

test("the built client loads neither the server nor zod, and coverage's libraries only on use", () => {
  const dist = join(PACKAGE_ROOT, "dist");
  const packagesOf = (file: string): string[] =>
    [...readFileSync(join(dist, file), "utf8").matchAll(/ from "(?!node:)(.+)";$/gm)].flatMap(([, name]) =>
      name.startsWith("./client-") ? packagesOf(name) : name,
    );
  expect(packagesOf("client.js").toSorted()).toEqual(["env-paths", "p-retry"]);
  const parts = readdirSync(dist).filter((name) => /^client.*\.js$/.test(name));
  expect(new Set(parts.flatMap(packagesOf))).toEqual(new Set(["diff", "env-paths", "p-limit", "p-retry"]));
});
