import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { MOST_CALLS_AT_ONCE, withKeyLimit } from "@/server/engine/calls/key-limit";
import { LIMITS } from "@/server/protocol/limits";
import { bearer, type Json, KEY, type RestCaller, UNATTENDED } from "@/test/harness/caller";
import { freshDatabase } from "@/test/harness/databases";
import { startTestServer } from "@/test/harness/in-process";
import { approve, startMockModels } from "@/test/harness/models";
import { ServerProcess } from "@/test/harness/processes";
import { addProject } from "@/test/team";
import { ANCHOR, brief, report } from "@/test/work";

describe("with the heap capped at 256 MB", () => {
  let url: string;
  let agent: RestCaller;
  let root: string;
  let stop: () => Promise<void>;
  beforeAll(async () => {
    const database = await freshDatabase("server");
    const server = await new ServerProcess({
      ...database.variables,
      ...UNATTENDED,
      NODE_OPTIONS: "--max-old-space-size=256",
    }).start();
    stop = () => server.stop().then(database.remove);
    url = server.url;
    agent = bearer(url, KEY);
    root = `/traces/${(await agent.post("/runs", { scope: "tasks", anchor: ANCHOR })).root_trace_id}`;
  });
  afterAll(() => stop());

  const text = (bytes: number) => "x".repeat(bytes);
  async function sendRaw(body: Json, path = "/runs") {
    const response = await fetch(`${url}/api/v1${path}`, {
      method: "POST",
      headers: agent.headers,
      body,
      duplex: "half",
    });
    return { status: response.status, message: ((await response.json()) as Json).message };
  }
  const refused = (words: string) => ({ status: 413, message: expect.stringContaining(words) });

  test("each limit refuses one byte more, and says which it is", async () => {
    const { planBytes, documentBytes, requestBytes, jsonDepth } = LIMITS;
    const send = (body: object, path?: string) => sendRaw(JSON.stringify(body), path);
    const nested = (depth: number) =>
      `{"scope":"plan","plan":${'{"a":'.repeat(depth - 1)}1${"}".repeat(depth)}`;
    const context = (bytes: number) => ({ content: text(bytes), source: "a", kind: "log", summary: "A log" });
    const attachments = [{ name: "a", content: "y" }];

    expect((await send({ scope: "plan", plan: text(planBytes) })).status).toBe(200);
    expect(await send({ scope: "plan", plan: text(planBytes + 1) })).toEqual(refused("2 MB"));
    expect(await send({ scope: "plan", plan: text(planBytes), attachments })).toEqual(refused("attachments"));
    expect((await send(context(documentBytes), `${root}/context`)).status).toBe(200);
    expect(await send(context(documentBytes + 1), `${root}/context`)).toEqual(refused("1 MB"));
    expect(await send({ children: [{ brief: brief(text(documentBytes)) }] }, `${root}/children`)).toEqual(
      refused("1 MB"),
    );
    expect(
      await send(
        { attempt: 1, report: report("failed", { summary: text(documentBytes) }) },
        `${root}/report`,
      ),
    ).toEqual(refused("1 MB"));
    expect(await sendRaw(text(requestBytes + 1))).toEqual(refused("16,777,216 bytes"));
    expect(await sendRaw(new Blob([text(requestBytes + 1)]).stream())).toEqual(refused("16,777,216 bytes"));
    expect((await sendRaw(nested(jsonDepth))).status).toBe(200);
    expect(await sendRaw(nested(jsonDepth + 1))).toEqual(refused("64 levels"));
  });

  test("a body that is small to send and huge to hold is refused", async () => {
    expect(await sendRaw(`[${"{},".repeat(5_000_000)}{}]`)).toEqual(refused("values"));
    const faults = `{"children":[{"brief":{"constraints":[${"0,".repeat(200_000)}0]}}]}`;
    expect((await sendRaw(faults, `${root}/children`)).status).toBe(400);
  });

  test("600 MB of bodies at once are all answered, and the server goes on", async () => {
    const body = Buffer.from(JSON.stringify({ scope: "plan", plan: text(15 * 2 ** 20) }));
    const answers = await Promise.all(Array.from({ length: 40 }, () => sendRaw(body)));
    expect(answers.filter(({ status }) => status !== 413 && status !== 429)).toEqual([]);
    expect(await agent.post("/runs", { scope: "plan", plan: text(LIMITS.planBytes) })).toMatchObject({
      revision: 1,
    });
  });
});

test("another project's review overtakes a runaway key's backlog, whose own reviews keep their order", async () => {
  const models = await startMockModels();
  const answers: (() => void)[] = [];
  models.script(() => new Promise((resolve) => answers.push(() => resolve(approve()))));
  const server = await startTestServer({
    ...models.variables("compatible:llama-test"),
    COUNTERSIGN_REVIEW_CONCURRENCY: "2",
  });
  onTestFinished(() => server.stop().then(models.close));
  const other = await addProject(server);
  for (let index = 0; index < 30; index++)
    await server.agent.post("/runs", { scope: "plan", plan: `flood-${index}.` });
  await other.admin.post("/runs", { scope: "plan", plan: "flood-victim." });

  const asked = () => models.calls.map(({ prompt }) => /flood-(\w+)\./.exec(prompt)[1]);
  const answerOne = () => {
    // Two slots that came free together would be filled in either order.
    if (answers.length === 2) answers.shift()();
    return asked();
  };
  // Jobs behind a backlog are looked for a few times a second.
  await expect.poll(answerOne, { interval: 150, timeout: 20_000 }).toContain("victim");
  expect(asked().indexOf("victim")).toBeLessThan(8);
  expect(
    asked()
      .filter((name) => name !== "victim")
      .slice(2),
  ).toEqual(["2", "3", "4", "5", "6", "7"].slice(0, asked().length - 3));
});

test("a key with too many calls under way gets 429, and no other key does", async () => {
  const app: Json = { db: { fairQueue: { take: () => undefined } } };
  let finish = () => {};
  const held = new Promise<void>((resolve) => {
    finish = resolve;
  });
  const calls = Array.from({ length: MOST_CALLS_AT_ONCE }, () => withKeyLimit(app, "runaway", () => held));
  await expect(withKeyLimit(app, "runaway", async () => "done")).rejects.toMatchObject({
    code: "rate_limited",
  });
  expect(await withKeyLimit(app, "other", async () => "done")).toBe("done");
  finish();
  await Promise.all(calls);
  expect(await withKeyLimit(app, "runaway", async () => "done")).toBe("done");
});
