import ipaddr from "ipaddr.js";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { type Receivers, startReceivers, WEBHOOK_SECRET } from "@/test/receivers";
import { secondsUntilNextAttempt, send } from "./send";

let receivers: Receivers;
beforeAll(async () => {
  receivers = await startReceivers();
});
beforeEach(() => receivers.reset());
afterAll(() => receivers.close());

const to = { name: "Ana", email: "ana@example.com" };
const message = {
  id: "msg_1",
  type: "test",
  at: new Date(),
  to,
  subject: "Hello",
  lines: [],
  links: [],
  data: {},
};
const sendTo = (kind, url, { guarded = false, timeoutMs = 10_000 } = {}) =>
  send(
    { kind, url, guarded, secret: WEBHOOK_SECRET, from: "gate@example.com" },
    message,
    new AbortController().signal,
    timeoutMs,
  );

test.each([
  [204, "", "delivered", "Answered 204 No Content."],
  [400, "invalid_payload", "lasting", "Answered 400 Bad Request (invalid_payload)."],
  [403, "<html>An inner page</html>", "lasting", "Answered 403 Forbidden."],
  [404, "no_service", "lasting", "Answered 404 Not Found (no_service)."],
  [410, "channel_is_archived", "gone", "Answered 410 Gone (channel_is_archived)."],
  [408, "", "passing", "Answered 408 Request Timeout."],
  [503, "", "passing", "Answered 503 Service Unavailable."],
])("an answer of %i", async (status, body, outcome, detail) => {
  receivers.script.http = (_, response) => response.writeHead(status).end(body);
  expect(await sendTo("slack", receivers.url)).toMatchObject({ outcome, detail });
});

test("a redirect is not followed", async () => {
  receivers.script.http = (_, response) =>
    response.writeHead(307, { location: `${receivers.url}/moved` }).end();
  expect((await sendTo("webhook", receivers.url)).outcome).toBe("lasting");
  expect(receivers.posts.map(({ path }) => path)).toEqual(["/"]);
});

test("a receiver that hangs, or drops the connection, is tried again", async () => {
  receivers.script.http = () => undefined;
  expect(await sendTo("webhook", receivers.url, { timeoutMs: 50 })).toMatchObject({
    outcome: "passing",
    detail: expect.stringContaining("No answer"),
  });
  receivers.script.http = (_, response) => response.destroy();
  expect((await sendTo("webhook", receivers.url)).outcome).toBe("passing");
});

test("a login in the address is sent as basic authentication", async () => {
  await sendTo("webhook", receivers.url.replace("//", "//gate:p%40ss@"));
  expect(receivers.posts[0].headers.authorization).toBe(`Basic ${btoa("gate:p@ss")}`);
});

test.each(["600", new Date(Date.now() + 700_000).toUTCString()])(
  "Retry-After is honoured (%#)",
  async (after) => {
    receivers.script.http = (_, response) => response.writeHead(429, { "retry-after": after }).end();
    expect(secondsUntilNextAttempt(await sendTo("slack", receivers.url), 1, 0)).toBeGreaterThanOrEqual(600);
  },
);

test("retries start within seconds, slow down and end", () => {
  const waits = [1, 2, 9, 10].map((attempts) =>
    secondsUntilNextAttempt({ outcome: "passing", detail: "" }, attempts, 0),
  );
  expect(waits).toEqual([2, 10, 36_000, null]);
  expect(secondsUntilNextAttempt({ outcome: "lasting", detail: "" }, 1, 0)).toBeNull();
});

test.each([
  [451, "passing"],
  [550, "lasting"],
])("a mail server's %i", async (code, outcome) => {
  receivers.script.smtp = () => code;
  expect((await sendTo("mail", receivers.smtpUrl)).outcome).toBe(outcome);
});

test.each(["", "?ignoreTLS=true", "?opportunisticTLS=true", "?secure=false"])(
  "a mail server without STARTTLS gets no password (%s)",
  async (options) => {
    expect(await sendTo("mail", receivers.smtpUrl.replace("//", "//gate:p%40ss@") + options)).toEqual({
      outcome: "lasting",
      detail: expect.stringContaining("smtps://"),
    });
    expect([...receivers.logins, ...receivers.mails]).toEqual([]);
  },
);

test("a password goes unencrypted where the address says so", async () => {
  const url = `${receivers.smtpUrl.replace("//", "//gate:p%40ss@")}?requireTLS=false`;
  expect((await sendTo("mail", url)).outcome).toBe("delivered");
  expect(receivers.logins).toEqual(["gate:p@ss"]);
});

test.each(["127.0.0.1", "localhost"])("a guarded channel does not reach a receiver at %s", async (host) => {
  for (const [kind, url] of [
    ["slack", receivers.url],
    ["webhook", receivers.url],
    ["mail", receivers.smtpUrl],
  ]) {
    const result = await sendTo(kind, url.replace("127.0.0.1", host), { guarded: true });
    expect(result).toEqual({
      outcome: "lasting",
      detail: expect.stringContaining("COUNTERSIGN_PRIVATE_CHANNELS"),
    });
  }
  expect([...receivers.posts, ...receivers.mails]).toEqual([]);
});

test("a guarded channel reaches a receiver whose address counts as public", async () => {
  const parse = vi.spyOn(ipaddr, "parse").mockReturnValue(new ipaddr.IPv4([8, 8, 8, 8]));
  onTestFinished(() => parse.mockRestore());
  for (const [kind, url] of [
    ["webhook", receivers.url],
    ["mail", receivers.smtpUrl],
  ]) {
    expect(await sendTo(kind, url.replace("127.0.0.1", "localhost"), { guarded: true })).toMatchObject({
      outcome: "delivered",
    });
  }
  expect([receivers.posts.length, receivers.mails.length]).toEqual([1, 1]);
});
