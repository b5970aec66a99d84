import { parse } from "csv-parse/sync";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ADMIN, bearer, type Json, signIn } from "@/test/harness/caller";
import { DATABASE_KINDS } from "@/test/harness/databases";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import {
  addPerson,
  addProject,
  auditOf,
  DEFAULT_PROJECT,
  invite,
  tablesHolding,
  tokenOf,
  welcome,
} from "@/test/team";

const PROJECT = `/projects/${DEFAULT_PROJECT}`;
const REVIEWERS = { COUNTERSIGN_REVIEWERS: "command:one,command:two", COUNTERSIGN_REVIEW_COMMAND: "true" };

describe.each(DATABASE_KINDS)("on the %s database", (kind) => {
  let server: TestServer;
  beforeAll(async () => {
    server = await startTestServer(REVIEWERS, kind);
  });
  afterAll(() => server.stop());

  const accept = (link: string, email: string, password = ADMIN.password) =>
    welcome(server.url, "acceptInvitation", { token: tokenOf(link), name: "New", email, password });

  describe("an invitation", () => {
    test("makes one account with its role, once, and its token is not stored", async () => {
      const { link } = await invite(server.admin, "New@Example.com", "viewer");
      expect(await tablesHolding(server, tokenOf(link))).toEqual([]);
      expect((await welcome(server.url, "invitation", { token: tokenOf(link) })).body).toMatchObject({
        kind: "invitation",
        email: "new@example.com",
        role: "viewer",
        project: "Default",
        has_account: false,
      });
      expect((await accept(link, "other@example.com")).status).toBe(400);

      const twins = await Promise.all([accept(link, "new@example.com"), accept(link, "new@example.com")]);
      expect(twins.filter(({ status }) => status === 200)).toHaveLength(1);
      expect((await accept(link, "new@example.com")).status).toBe(403);
      const person = await signIn(server.url, { ...ADMIN, email: "new@example.com" });
      expect((await person.get("/me")).projects).toEqual([
        { id: DEFAULT_PROJECT, name: "Default", role: "viewer" },
      ]);
      expect(
        (
          await server.admin.send("POST", `${PROJECT}/invitations`, {
            email: "new@example.com",
            role: "admin",
          })
        ).status,
      ).toBe(409);
    });

    test("stops working when it expires, is revoked or is replaced, or its maker is no longer an admin", async () => {
      const maker = await addPerson(server, "admin");
      const links = [];
      for (const name of ["expired", "revoked", "replaced"])
        links.push(await invite(server.admin, `${name}@example.com`));
      links.push(await invite(maker, "kept@example.com", "admin"));

      await server.app.db.prisma.invitation.update({
        where: { id: links[0].id },
        data: { expires_at: new Date() },
      });
      await server.admin.post(`${PROJECT}/invitations/${links[1].id}/revocation`);
      const replacement = await invite(server.admin, "replaced@example.com");
      await server.admin.post(`${PROJECT}/people/${maker.id}/role`, { role: "reviewer" });

      for (const { link, email } of links)
        expect([email, (await accept(link, email)).status]).toEqual([email, 403]);
      expect((await accept(replacement.link, replacement.email)).status).toBe(200);
    });

    test("cannot set the password of an account that exists; its owner joins with the link", async () => {
      const other = await addProject(server);
      const owner = await addPerson(server, "reviewer");
      const { link } = await invite(other.admin, owner.email, "viewer", other.id);

      expect((await accept(link, owner.email, "the inviter's choice")).status).toBe(409);
      await expect(
        signIn(server.url, { email: owner.email, password: "the inviter's choice" }),
      ).rejects.toThrow("401");
      expect((await server.admin.send("POST", "/me/projects", { token: tokenOf(link) })).status).toBe(403);
      expect((await owner.get("/projects")).items).toHaveLength(1);

      await owner.post("/me/projects", { token: tokenOf(link) });
      expect((await owner.get("/projects")).items.map(({ role }: Json) => role)).toEqual([
        "reviewer",
        "viewer",
      ]);
    });

    test("gives nothing to an account that another project's admin made under the same address", async () => {
      const other = await addProject(server);
      const email = "pre-empted@example.com";
      await invite(server.admin, email, "admin");
      await accept((await invite(other.admin, email, "viewer", other.id)).link, email);
      await invite(server.admin, email, "admin");

      const squatter = await signIn(server.url, { ...ADMIN, email });
      expect((await squatter.get("/projects")).items.map(({ id }: Json) => id)).toEqual([other.id]);
    });
  });

  describe("roles", () => {
    test("a change or a removal holds from the next call, and frees the person's items", async () => {
      const person = await addPerson(server, "reviewer");
      await server.admin.post(`${PROJECT}/settings`, { policy: "person", escalation_chain: [person.id] });
      const run = await server.agent.post("/runs", { scope: "plan", plan: "A plan" });
      const ownerOf = async () =>
        (await person.get("/inbox")).items.find((item: Json) => item.run_id === run.id).owner;
      expect(await ownerOf()).toMatchObject({ id: person.id });

      await server.admin.post(`${PROJECT}/people/${person.id}/role`, { role: "viewer" });
      const decision = { decision: "approve", revision: 1, version: run.version };
      expect((await person.send("POST", `/runs/${run.id}/decisions`, decision)).status).toBe(403);
      expect(await ownerOf()).toBeNull();

      await server.admin.post(`${PROJECT}/people/${person.id}/removal`);
      expect((await person.send("GET", `/runs/${run.id}`)).status).toBe(401);
      const again = await signIn(server.url, person);
      expect((await again.send("GET", `/runs/${run.id}`)).status).toBe(404);
      expect((await again.get("/runs")).items).toEqual([]);
      expect((await again.send("POST", "/projects", { name: "Mine" })).status).toBe(403);
    });

    test("the last admin stays, also when two step down at once", async () => {
      const { id, admin } = await addProject(server);
      const demote = (person: Json) =>
        person.send("POST", `/projects/${id}/people/${person.id}/role`, { role: "viewer" });
      expect((await demote(admin)).body.message).toMatch(/needs an admin/);
      expect((await admin.send("POST", `/projects/${id}/people/${admin.id}/removal`)).status).toBe(409);

      const second = await addPerson({ url: server.url, admin }, "admin", id);
      const answers = await Promise.all([demote(admin), demote(second)]);
      expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);
    });
  });

  describe("a key", () => {
    test("is shown once, even to a retry, and ends when revoked", async () => {
      const create = () =>
        server.admin.post(`${PROJECT}/keys`, { name: "Builder" }, { "idempotency-key": "one key" });
      const made = await create();
      expect(await create()).toEqual({ ...made, key: null });
      expect(await tablesHolding(server, made.key)).toEqual([]);
      const agent = bearer(server.url, made.key);
      await agent.get("/runs");

      await server.admin.post(`${PROJECT}/keys/${made.id}/revocation`);
      await server.admin.post(`${PROJECT}/keys/${made.id}/revocation`);
      expect((await agent.send("GET", "/runs")).status).toBe(401);
      expect(await auditOf(server.admin, "topic=keys")).toEqual([
        `${ADMIN.email} revoked the key Builder`,
        `${ADMIN.email} created the key Builder`,
      ]);
    });

    test("or an invitation of another project cannot be reached through one's own", async () => {
      const other = await addProject(server);
      const key = await server.admin.post(`${PROJECT}/keys`, { name: "Ours" });
      const invitation = await invite(server.admin, "ours@example.com");
      const me = await server.admin.get("/me");
      for (const path of [
        `keys/${key.id}/revocation`,
        `invitations/${invitation.id}/revocation`,
        `people/${me.id}/removal`,
        "keys/nonsense/revocation",
      ]) {
        expect([path, (await other.admin.send("POST", `/projects/${other.id}/${path}`)).status]).toEqual([
          path,
          404,
        ]);
      }
    });
  });

  describe("settings", () => {
    test("a change keeps the rest, governs the next run, and is audited", async () => {
      const { id, admin } = await addProject(server);
      const conventions = "Any text: \0 and 😀";
      await admin.post(`/projects/${id}/settings`, {
        conventions,
        reviewers: ["command:two", "command:one"],
      });
      const { settings } = await admin.post(`/projects/${id}/settings`, {
        policy: "person",
        max_review_rounds: 5,
        max_depth: 32,
      });
      expect(settings).toMatchObject({
        conventions,
        policy: "person",
        reviewers: ["command:two", "command:one"],
      });
      expect(await admin.post("/runs", { scope: "plan", plan: "A plan" })).toMatchObject({
        waiting_on: "person",
        max_review_rounds: 5,
      });

      await admin.post(`/projects/${id}/name`, { name: "Payments" });
      expect((await auditOf(admin, "topic=settings", id)).slice(0, 2)).toEqual([
        `${admin.name} renamed the project from Other to Payments`,
        `${admin.name} changed policy from model to person; max_review_rounds from the server's to 5`,
      ]);
    });

    test.each([
      [{ reviewers: ["command:three"] }, ["reviewers", 0]],
      [{ reviewers: ["command:one", "command:one"] }, ["reviewers", 1]],
      [{ escalation_chain: ["nobody"] }, ["escalation_chain", 0]],
      [{ max_review_rounds: 0 }, ["max_review_rounds"]],
      [{ policy: "nobody" }, ["policy"]],
      [{ command: "true" }, ["command"]],
    ])("%j is refused", async (change, path) => {
      const { status, body } = await server.admin.send("POST", `${PROJECT}/settings`, change);
      expect([status, body.issues[0].path]).toEqual([400, path]);
    });
  });

  describe("the audit log", () => {
    test("has a project's own sign-ins and decisions, and its pages join into one CSV", async () => {
      const { id, admin } = await addProject(server);
      await admin.post(`/projects/${id}/settings`, { policy: "person" });
      const run = await admin.post("/runs", { scope: "plan", plan: "A plan" });
      await admin.post(`/runs/${run.id}/decisions`, {
        decision: "approve",
        revision: 1,
        version: run.version,
      });
      await signIn(server.url);
      expect(await auditOf(admin, "topic=sign_ins", id)).toEqual([
        `${admin.name} signed in with a password from 127.0.0.1`,
      ]);
      expect((await auditOf(admin, "topic=decisions", id))[0]).toBe(`${admin.name} approved the plan`);

      let [csv, cursor] = ["", ""];
      do {
        const page = await admin.get(`/projects/${id}/audit/csv?limit=3&cursor=${cursor}`);
        [csv, cursor] = [csv + page.csv, page.next_cursor];
      } while (cursor);
      const rows: Json[] = parse(csv, { bom: true, columns: true });
      expect(rows.map((row) => `${row.actor_name} ${row.detail}`)).toEqual(await auditOf(admin, "", id));
    });

    test("exports no cell that a spreadsheet would run, whichever separator it splits on", async () => {
      const { id, admin } = await addProject(server);
      for (const name of ["=1+1", "+1", "-1", "@SUM(1)", "＝1", "a;=1+1", 'a";"=1', "last"])
        await admin.post("/me/name", { name });
      const run = await admin.post("/runs", { scope: "plan", plan: "A plan" });
      await admin.post(`/runs/${run.id}/purge`, { reason: "one\n=1+1\t@two \0 \ud800" });

      const { csv } = await admin.get(`/projects/${id}/audit/csv`);
      expect(csv).toContain(`"'=1+1"`);
      const cells: string[] = [...parse(csv, { bom: true }).flat(), ...csv.split(/[;\t\r\n]/)];
      expect(cells.filter((cell) => /^[\s"]*[=+\-@＝]/.test(cell))).toEqual([]);
    });
  });
});
