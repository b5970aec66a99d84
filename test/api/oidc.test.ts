import { afterAll, beforeAll, expect, test } from "vitest";
import { ADMIN, type Json, restCaller, signIn } from "@/test/harness/caller";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import { startIdentityProvider } from "@/test/identity-provider";
import { addPerson, addProject, auditOf, DEFAULT_PROJECT, invite, logIn, tokenOf } from "@/test/team";

let provider: Awaited<ReturnType<typeof startIdentityProvider>>;
let server: TestServer;
beforeAll(async () => {
  provider = await startIdentityProvider();
  server = await startTestServer(provider.variables);
});
afterAll(async () => {
  await server.stop();
  await provider.server.stop();
});

const cookiesOf = (response: Response) =>
  response.headers
    .getSetCookie()
    .map((cookie) => cookie.split(";")[0])
    .join("; ");
const start = (next = "/runs") =>
  fetch(`${server.url}/api/auth/sign-in/oidc`, { method: "POST", body: JSON.stringify({ next }) });

/** Goes to the provider and back, as a browser would. */
async function signInAs(email: string, claims: object = {}, { sameBrowser = true } = {}) {
  provider.claims = {
    sub: `subject of ${email.toLowerCase()}`,
    email,
    email_verified: true,
    name: "From the provider",
    ...claims,
  };
  const started = await start();
  const authorized = await fetch((await started.json()).url, { redirect: "manual" });
  const back = await fetch(authorized.headers.get("location"), {
    redirect: "manual",
    headers: sameBrowser ? { cookie: cookiesOf(started) } : {},
  });
  const landed = new URL(back.headers.get("location"));
  const caller = restCaller(server.url, { cookie: cookiesOf(back) });
  const me = await caller.send("GET", "/me");
  return {
    ...caller,
    page: landed.pathname,
    error: landed.searchParams.get("error"),
    me: me.status === 200 ? me.body : null,
  };
}

test("an invited person gets an account with the invitation's role, and none of the provider's tokens are kept", async () => {
  await invite(server.admin, "invited@example.com", "reviewer");
  const person = await signInAs("Invited@example.com");
  expect(person).toMatchObject({
    page: "/runs",
    me: {
      name: "From the provider",
      email: "invited@example.com",
      has_password: false,
      projects: [{ role: "reviewer" }],
    },
  });
  expect((await signInAs("invited@example.com")).me.id).toBe(person.me.id);
  expect((await server.admin.get(`/projects/${DEFAULT_PROJECT}/invitations`)).items).toEqual([]);
  expect((await auditOf(server.admin))[0]).toBe("From the provider signed in with Example ID from 127.0.0.1");
  expect(await server.app.db.prisma.account.findMany({ where: { userId: person.me.id } })).toMatchObject([
    { accessToken: null, refreshToken: null, idToken: null },
  ]);
  expect(
    (await person.send("POST", "/me/password", { current_password: "", new_password: "a way around" }))
      .status,
  ).toBe(409);
});

test("a stranger, or someone whose invitation has expired, gets no account", async () => {
  const { id } = await invite(server.admin, "late@example.com");
  await server.app.db.prisma.invitation.update({ where: { id }, data: { expires_at: new Date() } });
  for (const email of ["stranger@example.com", "late@example.com"]) {
    expect(await signInAs(email)).toMatchObject({ page: "/sign-in", error: "not_invited", me: null });
    expect(await server.app.db.prisma.user.count({ where: { email } })).toBe(0);
  }
});

test.each([false, "false", undefined])(
  "an address with email_verified %j neither links nor joins",
  async (email_verified) => {
    await invite(server.admin, "unverified@example.com");
    expect(await signInAs(ADMIN.email, { email_verified })).toMatchObject({
      error: "account_not_linked",
      me: null,
    });
    expect(await signInAs("unverified@example.com", { email_verified })).toMatchObject({
      error: "email_not_verified",
      me: null,
    });
  },
);

test("the first admin links by a verified address and keeps the password; a second identity with that address is refused", async () => {
  expect((await signInAs(ADMIN.email)).me).toMatchObject({
    id: (await server.admin.get("/me")).id,
    has_password: true,
  });
  expect(await signInAs(ADMIN.email, { sub: "someone new" })).toMatchObject({
    error: "other_identity",
    me: null,
  });
});

test("whoever made an account under another's address loses it when the owner arrives", async () => {
  const other = await addProject(server);
  const squatter = await addPerson({ url: server.url, admin: other.admin }, "reviewer", other.id);
  const agent = await logIn(server.url, squatter, other.id);
  const { link } = await invite(server.admin, squatter.email, "admin");

  const owner = await signInAs(squatter.email);
  await owner.post("/me/projects", { token: tokenOf(link) });
  expect((await owner.get("/projects")).items.map(({ role }: Json) => role)).toEqual(["admin", "reviewer"]);
  expect((await agent.send("GET", "/status")).status).toBe(401);
  expect((await squatter.send("GET", "/me")).status).toBe(401);
  await expect(signIn(server.url, squatter)).rejects.toThrow("401");
});

test.each([
  { aud: "another client" },
  { iss: "https://another.example" },
  { nonce: "another sign-in" },
  { exp: 1 },
])("an ID token with %j is refused", async (claims) => {
  expect(await signInAs(ADMIN.email, claims)).toMatchObject({
    page: "/sign-in",
    error: expect.any(String),
    me: null,
  });
});

test("a sign-in that another browser began is refused", async () => {
  expect(await signInAs(ADMIN.email, {}, { sameBrowser: false })).toMatchObject({
    error: "state_mismatch",
    me: null,
  });
});

test.each(["https://elsewhere.example/", "//elsewhere.example", "/\\elsewhere.example", "javascript:void 0"])(
  "it never leads on to %s",
  async (next) => {
    expect((await start(next)).status).toBe(400);
  },
);

test("while the provider is down passwords work, and it is found once it is back", async () => {
  const { port } = provider.server.address();
  await provider.server.stop();
  await server.restart();
  expect((await start()).status).toBe(503);
  await signIn(server.url);

  await provider.server.start(port, "127.0.0.1");
  provider.server.issuer.url = provider.variables.COUNTERSIGN_OIDC_ISSUER;
  expect((await signInAs(ADMIN.email)).me.email).toBe(ADMIN.email);
});
