import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { DATABASE_KINDS } from "@/test/harness/databases";
import { startTestServer, type TestServer } from "@/test/harness/in-process";

describe.each(DATABASE_KINDS)("on the %s database", (kind) => {
  let server: TestServer;
  beforeAll(async () => {
    server = await startTestServer({}, kind);
  });
  afterAll(() => server.stop());

  const submit = (plan, fields = {}) => server.agent.post("/runs", { scope: "plan", plan, ...fields });
  async function found(path: string, search: string, more = {}) {
    const ids = [];
    for (let cursor = ""; cursor !== null; ) {
      const page = await server.admin.get(`${path}?${new URLSearchParams({ search, cursor, ...more })}`);
      ids.push(...page.items.map((item) => item.run_id ?? item.id));
      cursor = page.next_cursor;
    }
    return ids;
  }

  test("a run made a moment ago is found by its title or its plan, in any script", async () => {
    const { id } = await submit("先备份订单数据库。データベースを移行する\0 Rückweg", {
      title: "Quarterly tidy-up",
    });
    for (const search of ["quart", "TIDY quarterly", "订单", "データベース", "ruckw", id]) {
      expect([await found("/runs", search), await found("/inbox", search)], search).toEqual([[id], [id]]);
    }
    for (const search of ["quarterly zebra", "单订", "'; --\\", "\0"])
      expect(await found("/runs", search)).toEqual([]);
  });

  test("only the current revision is searched, and filters hold", async () => {
    const first = await submit("# Birds\n\nCount the herons.");
    expect(await found("/runs", "herons")).toEqual([first.id]);
    const run = await server.agent.post(`/runs/${first.id}/plans`, { plan: "# Birds\n\nCount the egrets." });
    expect([await found("/runs", "herons"), await found("/runs", "egrets")]).toEqual([[], [run.id]]);
    await server.decide(run, "approve");
    expect(await found("/runs", "egrets", { status: "active" })).toEqual([]);
    expect(await found("/inbox", "egrets")).toEqual([]);
    expect(await found("/inbox", "egrets", { view: "done" })).toContain(run.id);
  });

  test("a plan with more words than PostgreSQL takes is found by its first", async () => {
    const words = Array.from({ length: 150_000 }, (_, index) => `w${index}xxxx`);
    const { id } = await submit(`# Large\n\n${words.join(" ")}`);
    expect(await found("/runs", "w20000x")).toEqual([id]);
  });

  test("rare, common and clustered words give every match once, in the list's order", async () => {
    const texts = Array.from({ length: 240 }, (_, index) =>
      [
        "every",
        index % 3 || "third",
        index % 110 || "seldom",
        index >= 20 || "early",
        index < 220 || "late",
      ].join(" "),
    );
    const ids = [];
    for (const text of texts) ids.push((await submit(text)).id);
    for (const search of ["every", "third", "seldom", "early", "late", "seldom every", "early third"]) {
      const expected = ids.filter((_, index) =>
        search.split(" ").every((word) => texts[index].includes(word)),
      );
      expect(await found("/inbox", search), search).toEqual(expected);
      expect(await found("/runs", search), search).toEqual(expected.toReversed());
    }
  });

  test("entries that are missing after a restart are made again", async () => {
    const { id } = await submit("# Mammals\n\nCount the otters.");
    await server.app.db.prisma.searchEntry.deleteMany();
    await server.restart();
    expect(await found("/runs", "otters")).toEqual([id]);
    expect(await found("/runs", "every")).toHaveLength(240);
  });

  test("another project's runs are not found", async () => {
    const other = await server.admin.post("/projects", { name: "Other" });
    const { id } = await server.admin.post("/runs", {
      scope: "plan",
      plan: "Count the voles.",
      project_id: other.id,
    });
    expect(await found("/runs", "voles")).toEqual([id]);
    for (const search of ["voles", id])
      expect((await server.agent.get(`/runs?search=${search}`)).items).toEqual([]);
  });
});

test("a run whose row is locked just then is found all the same", async () => {
  const server = await startTestServer();
  onTestFinished(() => server.stop());
  const { id } = await server.agent.post("/runs", { scope: "plan", plan: "Count the stoats." });
  const { searching } = await server.app.db.prisma.$transaction(async (tx) => {
    await tx.$executeRaw`SELECT FROM runs WHERE id = ${id}::uuid FOR UPDATE`;
    const searching = server.admin.get("/runs?search=stoats");
    await Promise.race([searching, sleep(300)]);
    return { searching };
  });
  expect((await searching).items.map((run) => run.id)).toEqual([id]);
});
