import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { openDatabase } from "@/server/db/database";
import { readEnv } from "@/server/env";
import { describeError } from "@/server/log";
import { SOON } from "@/test/escalation";
import { ADMIN, bearer, KEY, signIn, UNATTENDED } from "@/test/harness/caller";
import { freshDatabase, sharedPostgres } from "@/test/harness/databases";
import { ServerProcess } from "@/test/harness/processes";

const MARK = "confidential";

async function database() {
  const { variables, remove } = await freshDatabase("server");
  onTestFinished(remove);
  const { DATABASE_URL: url, folder } = readEnv(variables);
  const db = await openDatabase({ url, folder });
  onTestFinished(db.close);
  return { variables, db };
}

test("an error is logged with its kind and place, and none of the data that it quotes", async () => {
  const { db } = await database();
  const failures = [
    () => db.query({ text: "SELECT $1::uuid", values: [`a " ${MARK}\n    at ${MARK}`] }),
    () => db.query({ text: "SELECT $1::jsonb", values: [`{"a": ${MARK}}`] }),
    () => db.query({ text: "INSERT INTO projects (name) VALUES ($1)", values: [MARK] }),
    () => db.prisma.project.create({ data: { id: MARK, name: MARK } }),
    () => db.prisma.project.create({ data: { name: MARK } as never }),
    () => db.prisma.$queryRaw`SELECT ${MARK}::text::int`,
    async () => JSON.parse(MARK),
    async () => z.strictObject({}).parse({ [MARK]: 1 }),
    () =>
      Promise.reject(
        new Error(`Refused csk_${MARK} at postgresql://me:${MARK}@host`, { cause: { plan: MARK } }),
      ),
    () => Promise.reject(MARK),
  ];
  const logged = await Promise.all(failures.map((fail) => fail().then(() => "no failure", describeError)));
  expect(logged).not.toContain("no failure");
  expect(JSON.stringify(logged)).not.toContain(MARK);
  expect(logged[2]).toMatchObject({
    code: "23502",
    table: "projects",
    column: "id",
    stack: expect.arrayContaining([expect.stringContaining("database.ts")]),
  });
});

test("a failed call is one JSON line under its request's id, a good one is none, and health follows the database", async () => {
  const { variables, db } = await database();
  // A promise that nobody awaits fails when the server is sent this signal.
  const forgetful = `data:text/javascript,process.on('SIGUSR2',()=>{Promise.reject(new(Error)('forgotten'))})`;
  const server = await new ServerProcess({
    ...variables,
    ...UNATTENDED,
    NODE_OPTIONS: `--import=${forgetful}`,
  }).start();
  onTestFinished(() => server.stop());
  const [agent, admin] = [bearer(server.url, KEY), await signIn(server.url)];
  const run = await agent.post("/runs", { scope: "plan", plan: `A ${MARK} plan` });
  expect(server.log).toEqual([]);

  await db.query({ text: "ALTER TABLE events ADD CONSTRAINT broken CHECK (false) NOT VALID" });
  const body = JSON.stringify({ scope: "plan", plan: MARK, title: MARK });
  const ids = [];
  for (const [path, { headers }] of [
    ["v1/runs", agent],
    ["trpc/runs.create", admin],
  ] as const) {
    const response = await fetch(`${server.url}/api/${path}`, {
      method: "POST",
      headers: { ...headers, "content-type": "application/json" },
      body,
    });
    expect(response.status).toBeGreaterThanOrEqual(500);
    ids.push(response.headers.get("x-request-id"));
  }
  process.kill(server.pid, "SIGUSR2");
  await expect
    .poll(() => server.log.map((line) => JSON.parse(line)), SOON)
    .toMatchObject([
      ...ids.map((request_id) => ({ level: "error", request_id, err: { constraint: "broken" } })),
      { err: { message: "forgotten" } },
    ]);
  expect(await agent.get(`/runs/${run.id}`)).toMatchObject({ revision: 1 });

  const postgres = await sharedPostgres();
  const name = new URL(variables.DATABASE_URL).pathname.slice(1);
  await postgres.execute(`ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
  await postgres.execute(
    `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '${name}'`,
  );
  expect(await agent.send("GET", "/api/health")).toEqual({
    status: 503,
    body: { status: "database_unavailable" },
  });
  await postgres.execute(`ALTER DATABASE ${name} ALLOW_CONNECTIONS true`);
  expect(await agent.get("/api/health")).toEqual({ status: "ok" });
  for (const secret of [MARK, KEY, ADMIN.password, admin.headers.cookie])
    expect(server.log.join()).not.toContain(secret);
});
