import { readFileSync } from "node:fs";
import { request } from "node:http";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { REST_OPERATIONS } from "@/server/transport/operations";
import { ADMIN, bearer, KEY, restCaller, signIn } from "@/test/harness/caller";
import { freshDatabase } from "@/test/harness/databases";
import { startInProcess, startTestServer, type TestServer } from "@/test/harness/in-process";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.stop());

const newRun = () => server.agent.post("/runs", { scope: "plan", plan: "A plan" });

test("with no reviewer the plan goes to the inbox, which says why", async () => {
  const run = await newRun();
  const { items } = await server.admin.get("/inbox");
  expect(items).toMatchObject([
    { run_id: run.id, reason: "no_reviewer", detail: expect.stringContaining("No reviewer") },
  ]);
});

describe("credentials", () => {
  test("nothing but health and a device's login answers without one", async () => {
    const open = ["/logins", "/logins/outcome"];
    const paths = [
      ...REST_OPERATIONS.filter(({ path }) => !open.includes(path)).map(({ method, path }) => [method, path]),
      ["GET", "/openapi.json"],
      ["GET", "/api/trpc/session.me"],
    ];
    for (const nobody of [restCaller(server.url, {}), bearer(server.url, "not-a-key")]) {
      for (const [method, path] of paths)
        expect([path, (await nobody.send(method, path)).status]).toEqual([path, 401]);
      expect(await nobody.get("/api/health")).toEqual({ status: "ok" });
    }
    const page = await fetch(`${server.url}/runs?status=parked`, { redirect: "manual" });
    expect(page.headers.get("location")).toBe("/sign-in?next=%2Fruns%3Fstatus%3Dparked");
  });

  test("an agent cannot decide, even beside a person's cookie", async () => {
    const run = await newRun();
    const body = { decision: "approve", revision: 1, version: run.version };
    expect(
      (await server.agent.send("POST", `/runs/${run.id}/decisions`, body, server.admin.headers)).status,
    ).toBe(403);
    expect((await server.agent.send("GET", "/inbox")).status).toBe(403);
  });

  test("keys are stored hashed, and nobody can sign up", async () => {
    expect(JSON.stringify(await server.app.db.prisma.agentKey.findMany())).not.toContain(KEY);
    const signUp = await restCaller(server.url, {}).send("POST", "/api/auth/sign-up/email", {
      ...ADMIN,
      email: "new@example.com",
      name: "New",
    });
    expect(signUp.status).toBe(404);
  });

  test("signing out ends the session at once", async () => {
    const person = await signIn(server.url);
    await person.get("/inbox");
    await person.post("/api/auth/sign-out");
    expect((await person.send("GET", "/inbox")).status).toBe(401);
  });

  test.each([{ origin: "http://127.0.0.1:1" }, { origin: "null" }, { "sec-fetch-site": "cross-site" }])(
    "a cookie call from %o is refused",
    async (headers) => {
      const run = await newRun();
      const body = { decision: "approve", revision: 1, version: run.version };
      expect((await server.admin.send("POST", `/runs/${run.id}/decisions`, body, headers)).status).toBe(403);
      expect(
        (await server.admin.send("POST", "/api/trpc/runs.decide", { id: run.id, ...body }, headers)).status,
      ).toBe(403);
      expect(
        (await server.admin.send("POST", `/runs/${run.id}/decisions`, body, { origin: server.url })).status,
      ).toBe(200);
    },
  );

  test("another host's name is refused", async () => {
    const status = await new Promise((resolve) =>
      request(`${server.url}/sign-in`, { headers: { host: "rebound.example" } }, (response) =>
        resolve(response.resume().statusCode),
      ).end(),
    );
    expect(status).toBe(403);
  });

  test("the first admin's link works once, and the local key is an agent's", async () => {
    const database = await freshDatabase("server");
    const fresh = await startInProcess(database.variables);
    const accept = (token: string, email: string) =>
      restCaller(fresh.app.url, {}).send("POST", "/api/trpc/session.acceptInvitation", {
        token,
        name: "First",
        email,
        password: ADMIN.password,
      });
    const token = new URL(fresh.firstAdminLink).hash.slice(1);

    expect((await accept("guess", "a@example.com")).status).toBe(403);
    const answers = await Promise.all([accept(token, "a@example.com"), accept(token, "b@example.com")]);
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 403]);
    const local = bearer(fresh.app.url, readFileSync(fresh.app.env.folder.agentKey, "utf8").trim());
    expect((await local.get("/status")).has_admin).toBe(true);
    expect((await local.send("GET", "/inbox")).status).toBe(403);
    await fresh.stop();
    await database.remove();
  });
});

describe("bad input gets a clear refusal and changes nothing", () => {
  const plan = (value: string) => `{"scope":"plan","plan":${value}}`;
  test.each([
    ["a blank plan", plan('" \\n\\ufeff"'), 400, /plan: must be text that is not blank/],
    ["an empty object", plan("{}"), 400, /not empty/],
    ["a list", plan("[1]"), 400, /JSON object/],
    ["no plan", '{"scope":"plan"}', 400, /starts with a plan/],
    [
      "an unknown field",
      '{"scope":"plan","plan":"x","approved":true}',
      400,
      /approved: is not a known field/,
    ],
    [
      "a cap as text",
      '{"scope":"plan","plan":"x","max_review_rounds":"3"}',
      400,
      /whole number from 1 to 20/,
    ],
    ["too long a wait", '{"scope":"plan","plan":"x","wait":51}', 400, /wait/],
    ["a plan over 2 MB", plan(`"${"é".repeat(1_100_000)}"`), 413, /limit is 2 MB/],
    ["a request over 16 MB", plan(`"${"x".repeat(17_000_000)}"`), 413, /at most/],
    ["a repeated key", plan('{"step": "drop it", "step": "keep it"}'), 400, /"step" is repeated/],
    ["deep nesting", plan(`${'{"a":'.repeat(100_000)}1${"}".repeat(100_000)}`), 413, /64 levels/],
    ["a number that would change", plan('{"id":12345678901234567891}'), 400, /as a string/],
    ["malformed JSON", '{"scope":', 400, /not JSON/],
    ["Latin-1", Buffer.from(plan('"café"'), "latin1"), 400, /UTF-8/],
  ])("%s", async (_, body, status, message) => {
    const before = await server.app.db.prisma.run.count();
    const response = await fetch(`${server.url}/api/v1/runs`, {
      method: "POST",
      headers: server.agent.headers,
      body,
    });
    expect([response.status, (await response.json()).message]).toEqual([
      status,
      expect.stringMatching(message),
    ]);
    expect(await server.app.db.prisma.run.count()).toBe(before);
  });

  test("an id or a cursor that cannot exist", async () => {
    expect((await server.agent.send("GET", "/runs/%00'")).status).toBe(404);
    expect((await server.agent.send("GET", "/runs?cursor=%00")).status).toBe(400);
    expect((await server.agent.send("GET", "/runs?limit=1001")).status).toBe(400);
  });
});

test("the OpenAPI document has every REST call", async () => {
  const { paths } = await server.agent.get("/openapi.json");
  for (const { method, path } of REST_OPERATIONS) expect(paths[path]).toHaveProperty(method.toLowerCase());
  expect(paths["/runs"].post.requestBody.content["application/json"].schema.required).toEqual(["scope"]);
});
