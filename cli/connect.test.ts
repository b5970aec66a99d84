import { once } from "node:events";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { createClient } from "@/client/index";
import { type Gate, safePlan, sandbox, startGate } from "@/test/command";
import { KEY } from "@/test/harness/caller";
import { startTestServer, type TestServer } from "@/test/harness/in-process";

let gate: Gate;
beforeAll(async () => {
  gate = await startGate();
});
afterAll(() => gate.stop());

/** A program on a port of its own, with all that it was sent. */
async function listener(answer: (socket: Socket) => void) {
  const heard: Buffer[] = [];
  const server = createServer((socket) => {
    answer(socket.on("data", (chunk) => heard.push(chunk)).on("error", () => {}));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, heard: () => Buffer.concat(heard).toString() };
}

const replying = (reply: string) => (socket: Socket) => socket.on("data", () => socket.write(reply));
const relayTo = (server: () => TestServer) => (socket: Socket) => {
  const onward = connect(Number(new URL(server().url).port), "127.0.0.1").on("error", () => {});
  socket.pipe(onward).pipe(socket);
};
const HEALTHY = 'HTTP/1.1 200 OK\r\ncontent-length: 15\r\n\r\n{"status":"ok"}';

/** A machine with this server's key, whose server last listened at `address`. */
function machine(address: string, server = gate.server) {
  const box = sandbox({ PORT: undefined });
  onTestFinished(box.remove);
  mkdirSync(box.data, { mode: 0o700 });
  copyFileSync(server.app.env.folder.agentKey, join(box.data, "agent.key"));
  writeFileSync(join(box.data, "address"), address);
  return box;
}

function clientOn({ data }: { data: string }) {
  vi.stubEnv("COUNTERSIGN_DATA", data);
  onTestFinished(() => void vi.unstubAllEnvs());
  return createClient({ retrySeconds: 0 });
}

const hookEvent = (title: string) =>
  JSON.stringify({
    session_id: title,
    hook_event_name: "PreToolUse",
    tool_name: "ExitPlanMode",
    tool_input: { plan: safePlan(title) },
  });

test.each([
  ["mimics the health answer", replying(HEALTHY)],
  ["relays to the real server", relayTo(() => gate.server)],
  ["speaks another protocol", replying("SSH-2.0-other\r\n")],
])("a program on the server's port that %s gets no key and no plan", async (_, answer) => {
  const other = await listener(answer);
  const box = machine(other.url);
  const cause = `Another program listens at ${other.url}`;

  const hook = await box.run(["hook", "claude", "--auto"], { input: hookEvent("Orders") });
  expect(hook.stdout).toContain(cause);
  expect(hook.stdout).not.toContain('"allow"');
  expect(await box.run(["doctor"])).toMatchObject({ exitCode: 2, stdout: expect.stringContaining(cause) });
  await expect(clientOn(box).gatePlan({ plan: safePlan("Orders") })).rejects.toThrow(cause);
  const { stderr } = await box.run(["list"]);
  expect(stderr).toContain(cause);
  expect(stderr).not.toContain("Start it with");

  expect(other.heard()).toContain("GET /api/proof");
  expect(other.heard()).not.toMatch(/authorization|csk_|orders/i);
});

test("a program that never answers is given up on, in time or when cancelled", async () => {
  const silent = await listener(() => {});
  const client = clientOn(machine(silent.url));
  await expect(client.status({ answerSeconds: 0.1 })).rejects.toThrow("no answer in time");
  await expect(client.status({ signal: AbortSignal.timeout(100), answerSeconds: 600 })).rejects.toThrow();
  expect(silent.heard()).not.toMatch(/authorization/i);
});

test("a proof holds for one connection, and not for whoever takes the port next", async () => {
  let answer = relayTo(() => server);
  const sockets: Socket[] = [];
  const proxy = await listener((socket) => {
    sockets.push(socket);
    answer(socket);
  });
  // The operator named this relay, so it is the server's own address.
  const server = await startTestServer({ COUNTERSIGN_URL: proxy.url });
  onTestFinished(server.stop);
  const client = clientOn(machine(proxy.url, server));
  expect([await client.status(), await client.status()]).toMatchObject([{ url: proxy.url }, {}]);
  expect(proxy.heard().match(/api\/proof/g)).toHaveLength(1);

  answer = replying(HEALTHY);
  for (const socket of sockets) socket.destroy();
  await expect(client.status({ retrySeconds: 0.3 })).rejects.toThrow("Another program");
  expect(proxy.heard().match(/authorization/g)).toHaveLength(2);
});

// Only Node 22.21, 24 and later heed this variable.
test("calls to this machine pass no proxy", async () => {
  const proxy = await listener((socket) => socket.on("data", () => socket.destroy()));
  const env = { NODE_USE_ENV_PROXY: "1", HTTP_PROXY: proxy.url, HTTPS_PROXY: proxy.url };
  const named = { ...env, COUNTERSIGN_URL: gate.server.url, COUNTERSIGN_KEY: KEY };

  const hook = await machine(gate.server.url).run(["hook", "claude", "--auto"], {
    input: hookEvent("Direct"),
    env,
  });
  expect(hook.stdout).toContain('"allow"');
  const { id } = await gate.find("Direct");
  for (const words of [["list"], ["export", id]]) {
    expect((await gate.box.run(words, { env: named })).stdout).toContain("Direct");
  }
  expect(proxy.heard()).toBe("");
});
