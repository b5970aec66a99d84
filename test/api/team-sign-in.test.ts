import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { recoveryToken } from "@/local/recovery-token";
import { MOST_FAILURES } from "@/server/features/accounts/limit-guesses";
import { ADMIN, KEY, signIn } from "@/test/harness/caller";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import { addPerson, auditOf, tablesHolding, welcome } from "@/test/team";

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer({ COUNTERSIGN_TRUST_PROXY: "on" });
});
beforeEach(() => server.app.db.prisma.signInFailure.deleteMany());
afterAll(() => server.stop());

const WRONG = { ...ADMIN, password: "not the password" };

function attempt(person: object, from = "192.0.2.1", headers = {}) {
  return fetch(`${server.url}/api/auth/sign-in/email`, {
    method: "POST",
    headers: { "x-forwarded-for": from, ...headers },
    body: JSON.stringify(person),
  });
}
const statusOf = async (...call: Parameters<typeof attempt>) => (await attempt(...call)).status;
/** Hashing is slow, so most of the failures are written down and not made. */
const setFailures = (count: number) => server.app.db.prisma.signInFailure.updateMany({ data: { count } });

describe("the limit on wrong passwords", () => {
  test("holds against a burst, outlasts a restart, spares other addresses, and ends by itself", async () => {
    const statuses = await Promise.all(Array.from({ length: 15 }, () => statusOf(WRONG)));
    expect(statuses.filter((status) => status === 401)).toHaveLength(MOST_FAILURES.accountFromAddress);
    await server.restart();
    const refused = await attempt({ ...ADMIN, email: ADMIN.email.toUpperCase() }, "198.51.100.9, 192.0.2.1");
    expect([refused.status, (await refused.json()).message]).toEqual([
      429,
      "Too many wrong passwords. Try again in 15 minutes.",
    ]);
    expect(Number(refused.headers.get("retry-after"))).toBeGreaterThan(800);
    expect(await statusOf(ADMIN, "192.0.2.2")).toBe(200);
    expect(await auditOf(server.admin, "topic=sign_ins")).toContain(
      `Someone gave a wrong password for ${ADMIN.email} from 192.0.2.1`,
    );

    await server.app.db.prisma.signInFailure.updateMany({ data: { until: new Date(0) } });
    expect([await statusOf(WRONG), await statusOf(ADMIN)]).toEqual([401, 200]);
  });

  test("covers one account from many addresses", async () => {
    await attempt(WRONG);
    await setFailures(MOST_FAILURES.account - 1);
    expect([await statusOf(WRONG, "192.0.2.2"), await statusOf(ADMIN, "192.0.2.3")]).toEqual([401, 429]);
  });

  test("covers many accounts from one network, and stores nothing that was typed", async () => {
    await attempt({ ...WRONG, email: "first@example.com" }, "2001:db8::1");
    await setFailures(MOST_FAILURES.address - 1);
    expect(await statusOf({ ...WRONG, email: "second@example.com" }, "2001:db8::2")).toBe(401);
    expect([await statusOf(ADMIN, "2001:db8::3"), await statusOf(ADMIN, "2001:db8:1::1")]).toEqual([
      429, 200,
    ]);
    expect(await tablesHolding(server, "first@example.com")).toEqual([]);
  });

  test("never counts a success, however many come at once", async () => {
    const many = MOST_FAILURES.accountFromAddress + 2;
    expect(await Promise.all(Array.from({ length: many }, () => statusOf(ADMIN)))).toEqual(
      Array(many).fill(200),
    );
    expect(await server.app.db.prisma.signInFailure.count()).toBe(0);
  });

  test.each([{}, { ...ADMIN, email: "a\0@example.com" }, { ...ADMIN, password: "x".repeat(129) }])(
    "is not spent on bad input %#",
    async (body) => {
      expect(await statusOf(body)).toBe(400);
      expect(await server.app.db.prisma.signInFailure.count()).toBe(0);
    },
  );
});

describe("changing a password", () => {
  test("needs the current one, ends every session, and leaves no savedAnswer", async () => {
    const person = await addPerson(server, "viewer");
    const elsewhere = await signIn(server.url, person);
    const change = (current_password: string) =>
      person.send(
        "POST",
        "/me/password",
        { current_password, new_password: "a new password" },
        { "idempotency-key": "k" },
      );
    expect((await change("a guess")).body.issues[0].path).toEqual(["current_password"]);
    expect((await change(person.password)).status).toBe(200);

    expect((await elsewhere.send("GET", "/me")).status).toBe(401);
    expect([await statusOf(person), await statusOf({ ...person, password: "a new password" })]).toEqual([
      401, 200,
    ]);
    expect(await server.app.db.prisma.savedAnswer.count()).toBe(0);
  });

  test("leaves no session to someone who keeps signing in with the old one", async () => {
    const person = await addPerson(server, "viewer");
    const token = recoveryToken(server.app.secret, person.email, Date.now());
    const attempts = Array.from({ length: 5 }, () => statusOf(person));
    await Promise.all([welcome(server.url, "recover", { token, password: "a new password" }), ...attempts]);
    expect(await server.app.db.prisma.session.count({ where: { userId: person.id } })).toBe(0);
  });
});

describe("a recovery link", () => {
  const recover = (token: string, caller?: TestServer["agent"]) =>
    welcome(server.url, "recover", { token, password: "a new password" }, caller);

  test("sets a password once, lifts the limit, and is audited", async () => {
    const person = await addPerson(server, "admin");
    await attempt({ ...person, password: "forgotten" });
    await setFailures(MOST_FAILURES.account);
    const token = recoveryToken(server.app.secret, person.email, Date.now());
    for (const _ of [1, 2])
      expect((await welcome(server.url, "invitation", { token })).body).toEqual({
        kind: "recovery",
        email: person.email,
      });

    expect((await Promise.all([recover(token), recover(token)])).map(({ status }) => status).sort()).toEqual([
      200, 403,
    ]);
    expect((await welcome(server.url, "invitation", { token })).status).toBe(403);
    expect((await person.send("GET", "/me")).status).toBe(401);
    expect(await statusOf({ ...person, password: "a new password" })).toBe(200);
    expect(
      (await auditOf(server.admin)).filter(
        (line) => line.includes("operator") && line.includes(person.email),
      ),
    ).toEqual([
      `The server's operator let ${person.email} set a new password`,
      `The server's operator made a recovery link for ${person.email}`,
    ]);
  });

  test("is refused when old, altered, signed with a key, or sent by an agent", async () => {
    const tokenAt = (time: number, secret = server.app.secret) => recoveryToken(secret, ADMIN.email, time);
    const good = tokenAt(Date.now());
    const someoneElses = recoveryToken(server.app.secret, "else@example.com", Date.now());
    const altered = [...good.split(".").slice(0, 3), someoneElses.split(".")[3]].join(".");
    for (const token of [
      tokenAt(Date.now() - 16 * 60_000),
      tokenAt(Date.now() + 16 * 60_000),
      tokenAt(Date.now(), KEY),
      altered,
      `${good}=`,
      "",
    ]) {
      expect([token, (await recover(token)).status]).toEqual([token, 403]);
    }
    expect((await recover(good, server.agent)).status).toBe(403);
    expect((await recover(someoneElses)).status).toBe(404);
    expect(await statusOf(ADMIN)).toBe(200);
  });
});

describe("behind a proxy", () => {
  const cookieOf = async (headers = {}) =>
    (await attempt(ADMIN, "192.0.2.1", headers)).headers.getSetCookie().join();
  const HTTPS = { "x-forwarded-proto": "https" };

  test("the cookie is secure where the proxy says https", async () => {
    expect(await cookieOf(HTTPS)).toMatch(/HttpOnly; SameSite=Lax; Secure$/);
    expect(await cookieOf()).not.toMatch(/Secure/);
  });

  test("forwarded headers mean nothing unless the proxy is trusted", async () => {
    await server.restart({ COUNTERSIGN_TRUST_PROXY: "off" });
    expect(await cookieOf(HTTPS)).not.toMatch(/Secure/);
    await attempt(WRONG, "192.0.2.1");
    await setFailures(MOST_FAILURES.accountFromAddress);
    expect(await statusOf(ADMIN, "192.0.2.2")).toBe(429);
  });

  test("the cookie is always secure under an https address", async () => {
    await server.restart({ COUNTERSIGN_URL: "https://gate.example" });
    expect(await cookieOf()).toMatch(/^__Secure-countersign.*; Secure/);
    expect((await (await signIn(server.url)).get("/me")).email).toBe(ADMIN.email);
  });
});
