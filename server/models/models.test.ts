import { spawnSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeEach, describe, expect, test, vi } from "vitest";
import { readEnv } from "@/server/env";
import { readReview } from "@/server/protocol/review/read-verdict";
import { ReviewReply } from "@/server/protocol/review/reply";
import { startDeadServer } from "@/test/command";
import {
  approve,
  cutOff,
  decline,
  dropConnection,
  hang,
  refuse,
  type Scripted,
  startMockModels,
  status,
} from "@/test/harness/models";
import { createModels } from "./index";

const mock = await startMockModels();
const folder = realpathSync(mkdtempSync(join(tmpdir(), "countersign-models-")));
afterAll(async () => {
  await mock.close();
  rmSync(folder, { recursive: true });
});
beforeEach(() => {
  mock.calls.length = 0;
  mock.script(() => approve());
});

const prompt = "Review this plan. ✓";
function given(reviewers: string, variables = {}, timing = {}) {
  const pauses: number[] = [];
  const env = readEnv({
    PATH: process.env.PATH,
    COUNTERSIGN_DATA: folder,
    HOME: folder,
    ...mock.variables(reviewers),
    ...variables,
  });
  const models = createModels(env, { backoffMs: 0, pause: async (ms) => pauses.push(ms), ...timing });
  const ask = ({
    signal = new AbortController().signal,
    repository = null as string | null,
    text = prompt,
  } = {}) =>
    models.ask(
      { prompt: text, schema: ReviewReply, read: (reply) => readReview(reply, text), repository },
      models.reviewers,
      signal,
    );
  return { models, ask, pauses };
}
const inTurn = (...replies: Scripted[]) => mock.script(() => replies[mock.calls.length - 1] ?? approve());

test.each([
  ["opnai:x", /not a kind of reviewer/],
  ["constructor:x", /not a kind of reviewer/],
  ["openai", /needs a model/],
  ["openai:a google:b", /commas/],
  ["claude:--help", /one model/],
  ["command", /family/],
  ["command:openai", /COUNTERSIGN_REVIEW_COMMAND/],
])("the entry %s stops the start", (entry, message) => expect(() => given(entry)).toThrow(message));

test("a reviewer's family comes from its model, else from its vendor", () => {
  const { models } = given(
    "openai:claude-x,openai:house,compatible:llama3:70b,compatible:house,codex,claude:opus,command:Gemini",
    { COUNTERSIGN_REVIEW_COMMAND: "true" },
  );
  expect(models.reviewers.map(({ family }) => family)).toEqual([
    "anthropic",
    "openai",
    "meta",
    null,
    "openai",
    "anthropic",
    "google",
  ]);
});

describe.each([
  ["openai:gpt-test", "text.format.schema"],
  ["anthropic:claude-test", "output_config.format.schema"],
  ["google:gemini-test", "generationConfig.responseSchema"],
  ["compatible:house", "response_format.json_schema.schema"],
])("%s", (name, schemaPath) => {
  test("sends the prompt, the schema and its key, and no temperature", async () => {
    inTurn(refuse("No backup"));
    expect(await given(name).ask()).toMatchObject({
      value: { verdict: "request_changes", findings: [{ title: "No backup" }] },
      model: name.split(":")[1],
      tokens: { input: 5, estimated: false },
    });
    const [call] = mock.calls;
    expect(call.prompt).toBe(prompt);
    expect(call.body).toHaveProperty(`${schemaPath}.properties.verdict`);
    expect(JSON.stringify(call.body)).not.toContain("temperature");
    expect(JSON.stringify(call.headers)).toMatch(/mock-\w+-key/);
  });

  test.each([
    ["429", status(429), /HTTP 429/, 4],
    ["529", status(529), /HTTP 529/, 4],
    ["401", status(401, {}, "Wrong key mock-openai-key"), /HTTP 401: Wrong key \[masked/, 1],
    ["an unknown model", status(404, {}, "No such model"), /No such model/, 1],
    ["a spent quota", status(429, {}, { type: "insufficient_quota", message: "Pay up" }), /Pay up/, 1],
    ["a redirect", status(307, { location: "/v1/messages" }), /HTTP 307/, 1],
    ["a cut-off approval", cutOff("VERDICT: APPROVE"), /cut off/, 4],
    ["a refusal", decline("VERDICT: APPROVE"), /refused/, 4],
    ["a notice in place of a reply", "You have hit your usage limit.", /usage limit/, 1],
    [
      "a spent quota that comes with a 200",
      status(200, {}, "Insufficient credits"),
      /Insufficient credits/,
      1,
    ],
    ["an empty reply", "", /empty/, 4],
    ["half a JSON reply", '{"verdict":"approve"', /stops midway/, 4],
    ["a dropped connection", dropConnection(), /call failed: other side closed/, 4],
  ])("%s is an outage", async (_, fault, cause, calls) => {
    mock.script(() => fault);
    expect(await given(name).ask()).toMatchObject({ kind: "outage", cause: expect.stringMatching(cause) });
    expect(mock.calls).toHaveLength(calls);
  });
});

test("a missing key or address is an outage, and the next reviewer is asked", async () => {
  const unset = { OPENAI_API_KEY: "", COMPATIBLE_BASE_URL: "" };
  expect((await given("openai:a,compatible:b", unset).ask()).cause).toBe(
    "openai:a: OPENAI_API_KEY is not set\ncompatible:b: COMPATIBLE_BASE_URL is not set",
  );
  expect((await given("openai:a,google:b", unset).ask()).reviewer.name).toBe("google:b");
});

test("a model on this machine is not called through the proxy", async () => {
  const proxy = await startDeadServer();
  const variables = {
    HTTP_PROXY: proxy.url,
    COMPATIBLE_BASE_URL: `${mock.url.replace("127.0.0.1", "0.0.0.0")}/v1`,
  };
  expect((await given("compatible:a", variables).ask().finally(proxy.close)).kind).toBe("answer");
});

test("a base URL may carry its version", async () => {
  expect((await given("anthropic:a", { ANTHROPIC_BASE_URL: `${mock.url}/v1/` }).ask()).kind).toBe("answer");
});

test("a server without JSON schemas is asked without one from then on", async () => {
  mock.script(({ body }) => (body.response_format ? status(400, {}, "Bad request") : "VERDICT: APPROVE"));
  const { ask } = given("compatible:house");
  expect([await ask(), await ask()]).toMatchObject([{ kind: "answer" }, { kind: "answer" }]);
  expect(mock.calls.map(({ body }) => "response_format" in body)).toEqual([true, false, false]);
});

test("a short Retry-After is waited out, in each vendor's form", async () => {
  inTurn(
    status(429, { "retry-after": "2" }),
    status(503, { "retry-after-ms": "50", "retry-after": "1" }),
    status(429, {}, { message: "Slow", details: [{ retryDelay: "4.5s" }] }),
  );
  const { ask, pauses } = given("google:a");
  expect((await ask()).kind).toBe("answer");
  expect(pauses).toEqual([2000, 50, 4500]);
});

test("a long Retry-After is passed on", async () => {
  inTurn(status(429, { "retry-after": "600" }), status(429, { "retry-after": "90" }));
  expect(await given("openai:a,google:b").ask()).toMatchObject({ kind: "outage", retry_after_seconds: 90 });
  expect(mock.calls).toHaveLength(2);
});

test("too long is the answer only where every reviewer says so", async () => {
  const tooLong = status(400, {}, "prompt is too long: 300000 tokens");
  inTurn(tooLong, status(413), tooLong, status(401));
  const { ask } = given("anthropic:a,compatible:b");
  expect([(await ask()).kind, (await ask()).kind]).toEqual(["too_long", "outage"]);
});

test("an unclear reply is asked for once more, and every reply is paid for", async () => {
  inTurn("Hmm.", cutOff(), "Maybe.", "Hmm.", "LGTM");
  const { ask } = given("openai:a");
  expect(await ask()).toMatchObject({
    value: { verdict: "request_changes", unclear: true },
    replies: ["Hmm.", "Maybe."],
    tokens: { input: 15 },
  });
  expect(await ask()).toMatchObject({ value: { verdict: "approve" }, replies: ["Hmm.", "LGTM"] });
});

test("a time-out is retried once", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  mock.script(() => {
    vi.advanceTimersByTime(300_000);
    return hang();
  });
  const answer = await given("openai:a").ask().finally(vi.useRealTimers);
  expect(answer.cause).toBe("openai:a: no answer within 300 seconds");
  expect(mock.calls).toHaveLength(2);
});

test("calls queue per reviewer, and an abort frees a place at once", async () => {
  mock.script(({ prompt }) => (prompt === "first" ? hang() : approve()));
  const { ask } = given("openai:a", { COUNTERSIGN_REVIEW_CONCURRENCY: "1" });
  const [running, queued] = [new AbortController(), new AbortController()];
  const first = ask({ text: "first", signal: running.signal });
  const second = ask({ text: "second", signal: queued.signal });
  const third = ask({ text: "third" });
  await expect.poll(() => mock.calls.length, { timeout: 30_000 }).toBe(1);
  queued.abort(new Error("superseded"));
  await expect(second).rejects.toThrow("superseded");
  running.abort(new Error("stopping"));
  await expect(first).rejects.toThrow("stopping");
  expect((await third).kind).toBe("answer");
  expect(mock.calls.map(({ prompt }) => prompt)).toEqual(["first", "third"]);
});

describe("a command", () => {
  const command = (line: string, variables = {}, others = "") =>
    given(`command:openai${others}`, { COUNTERSIGN_REVIEW_COMMAND: line, ...variables });

  test("gets the prompt, and need not read it", async () => {
    expect(await command("cat").ask()).toMatchObject({ value: { unclear: true }, replies: [prompt, prompt] });
    expect(await command("echo LGTM").ask({ text: "x".repeat(2e6) })).toMatchObject({
      value: { verdict: "approve" },
      tokens: { estimated: true },
    });
  });

  test.each([
    ["echo LGTM; echo broken >&2; exit 3", /exited with code 3: broken/],
    ["echo LGTM; kill -9 $$", /SIGKILL/],
    ["./no-such-reviewer", /code 127.*not found/],
    ["echo You have hit your usage limit. Try again at 5pm.", /in place of a reply: You have hit/],
    ["yes LGTM", /more than 4 MB/],
  ])("%s is an outage", async (line, cause) => {
    expect(await command(line).ask()).toMatchObject({ kind: "outage", cause: expect.stringMatching(cause) });
  });

  test("sees none of the server's secrets", async () => {
    const secret = "hidden".repeat(6);
    const variables = {
      COUNTERSIGN_SECRET: secret,
      COUNTERSIGN_KEY: secret,
      DATABASE_URL: `postgres://${secret}`,
      SMTP_URL: `smtp://${secret}`,
      GEMINI_API_KEY: secret,
      ITS_OWN: "kept",
    };
    const [seen] = (await command("env", variables, ",google:a").ask()).replies;
    expect(seen).not.toContain(secret);
    expect(seen.split("\n")).toEqual(expect.arrayContaining(["COUNTERSIGN_REVIEWING=1", "ITS_OWN=kept"]));
  });

  test.each(["wait", "echo LGTM"])("takes its children with it when it ends with %s", async (ending) => {
    const file = join(mkdtempSync(join(folder, "pid-")), "pid");
    const stop = new AbortController();
    const asked = command(`sleep 600 & echo $! > ${file}.new; mv ${file}.new ${file}; ${ending}`).ask({
      signal: stop.signal,
    });
    await expect.poll(() => existsSync(file), { timeout: 30_000 }).toBe(true);
    if (ending === "wait") stop.abort();
    await Promise.allSettled([asked]);
    const state = () =>
      spawnSync("ps", ["-o", "stat=", "-p", readFileSync(file, "utf8").trim()]).stdout.toString();
    await expect.poll(state, { timeout: 30_000 }).toMatch(/^\s*(Z|$)/);
  });
});

describe("a coding agent's CLI", () => {
  const [bin, allowed, repository, outside] = ["bin", "work", "work/repo", "work-private"].map((name) =>
    join(folder, name),
  );
  for (const path of [bin, repository, outside]) mkdirSync(path, { recursive: true });
  symlinkSync(outside, join(allowed, "link"));

  /** A scripted stand-in that notes how it was started. */
  function installed(name: string, output: object[], exit = 0) {
    const lines = output.map((line) => JSON.stringify(line)).join("\n");
    writeFileSync(
      join(bin, name),
      `#!/bin/sh\n{ echo "$@"; pwd; ls -A; cat; } > ${bin}/started\ncat <<'END'\n${lines}\nEND\nexit ${exit}\n`,
    );
    chmodSync(join(bin, name), 0o755);
    const { ask } = given(`${name}:chosen`, {
      PATH: `${bin}:${process.env.PATH}`,
      COUNTERSIGN_WORKSPACES: allowed,
    });
    return { ask, started: () => readFileSync(`${bin}/started`, "utf8").split("\n") };
  }
  const text = JSON.stringify(approve());

  test.each([
    [
      "codex",
      [{ type: "item.completed", item: { type: "agent_message", text } }, { type: "turn.completed" }],
      "shell_tool=false",
    ],
    ["claude", [{ is_error: false, structured_output: approve() }], "--tools  --"],
    ["gemini", [{ response: text }], "--policy"],
  ])("%s starts in an empty folder, and reads only under the workspaces", async (name, output, toolsOff) => {
    const { ask, started } = installed(name, output);
    expect(await ask({ repository })).toMatchObject({
      value: { verdict: "approve" },
      workspace: repository,
      model: "chosen",
    });
    expect(started().slice(0, 3)).toEqual([
      expect.stringContaining(repository),
      expect.stringMatching(/empty$/),
      prompt,
    ]);
    expect(existsSync(started()[1])).toBe(false);

    for (const path of [
      null,
      outside,
      join(allowed, "link"),
      `${allowed}/../work-private`,
      join(allowed, "gone"),
      "work/repo",
    ]) {
      expect((await ask({ repository: path })).workspace).toBeNull();
      expect(started()[0]).toContain(toolsOff);
      expect(started().join()).not.toContain(folder);
    }
  });

  test.each([
    ["codex", { type: "turn.failed", error: { message: "Out of credit" } }, 1],
    ["claude", { is_error: true, result: "Out of credit" }, 0],
    ["gemini", { response: "LGTM", error: { message: "Out of credit" } }, 0],
  ])("a failure of %s is an outage with its own words", async (name, output, exit) => {
    expect((await installed(name, [output], exit).ask()).cause).toMatch(/: Out of credit$/);
  });

  test("a notice that one gives as its answer is an outage", async () => {
    const { ask } = installed("claude", [{ is_error: false, result: "Weekly limit reached" }]);
    expect(await ask()).toMatchObject({ kind: "outage", cause: expect.stringMatching(/limit reached$/) });
  });

  test("one that is not installed says so", async () => {
    expect((await given("codex", { PATH: outside }).ask()).cause).toBe(
      'codex: the command "codex" was not found',
    );
  });
});
