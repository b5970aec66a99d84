import { randomBytes, randomUUID } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Progress } from "@/server/protocol/run/progress";
import type { Json } from "@/test/harness/caller";
import { DATABASE_KINDS } from "@/test/harness/databases";
import { startTestServer, type TestServer } from "@/test/harness/in-process";
import { hang, type MockModels, startMockModels } from "@/test/harness/models";
import { judgesWork, observedRuns } from "@/test/observed-runs";
import { operatorOn } from "@/test/records";
import { CHECKOUT, check, evidence } from "@/test/sample-evidence";
import { addProject } from "@/test/team";
import { ANCHOR, report } from "@/test/work";
import { connect } from "./mcp-fixture";

describe.each(DATABASE_KINDS)("on the %s database", (kind) => {
  let models: MockModels;
  let server: TestServer;
  let runs: ReturnType<typeof observedRuns>;
  beforeAll(async () => {
    models = await startMockModels();
    models.script((call) => (call.prompt.includes("held up") ? hang() : judgesWork(call)));
    server = await startTestServer(models.variables("openai:gpt-test"), kind);
    runs = observedRuns(server);
  });
  afterAll(() => server.stop().then(models.close));

  const list = async (query: Json) =>
    (await server.agent.get(`/runs?${new URLSearchParams(query)}`)).items as Json[];
  const decide = async ({ id }: Json, decision: string) =>
    server.decide(await server.admin.get(`/runs/${id}`), decision, { reason: "Because." });
  const planOnly = (words: string, wait = 20) =>
    server.agent.post("/runs", { scope: "plan", plan: `${words} ${randomUUID()}`, wait });

  /** What the lists say of a run, under each filter that finds it. */
  async function listed({ id }: Json): Promise<string> {
    const found = await Promise.all(
      Progress.options.map(async (progress) =>
        (await list({ progress }))
          .filter((run) => run.id === id)
          .map((run) => `${progress}: ${run.progress_note}`),
      ),
    );
    return found.flat().join(" and ");
  }

  test("a plan is planned only once it is approved, and while it stays so", async () => {
    expect(await listed(await planOnly("It is held up.", 0))).toBe("planning: In review, round 1 of 3");
    const refused = await planOnly("Take a risky step.");
    expect(await listed(refused)).toBe("planning: Changes requested");
    await server.agent.post(`/runs/${refused.id}/escalations`, { reason: "It is safe." });
    expect(await listed(refused)).toBe("planning: Parked: disputed by the agent");
    expect(await listed(await decide(refused, "reject"))).toBe("not_approved: Rejected");

    const approved = await planOnly("Measure first.");
    expect(await listed(approved)).toBe("planned: Approved, plan only");
    expect(await listed(await decide(approved, "request_changes"))).toBe("planning: Changes requested");
    expect(await listed(await runs.plan())).toBe("planned: Approved, not started");
  });

  test("work is signed only while a signature on observed code stands", async () => {
    let work = await runs.start();
    expect(await listed(work)).toBe("building: With the agent");
    work = await runs.submit(work, evidence(`flawed ${randomUUID()}`));
    expect(await listed(work)).toBe("building: Sent back");
    work = await runs.submit(work);
    expect(await listed(work)).toBe("signed: Checks passed");
    const operator = operatorOn(server.settings);
    expect(await listed({ id: await operator.import(await operator.export(work.id)) })).toBe(
      "imported: A read-only copy",
    );

    work = await runs.revoke(work);
    expect(await listed(work)).toBe("not_signed: Signature revoked");
    work = await runs.submit(work);
    expect(await listed(work)).toBe("not_signed: Needs a person");
    expect(await listed(await runs.judge(work, "passed"))).toBe("signed: Checks passed");
    expect((await operator.verify()).findings).toEqual([]);
  });

  test("a result that is parked, rejected, stopped or only claimed is not signed", async () => {
    const parked = await runs.submit(await runs.start(), undefined, { escalate: "I am stuck." });
    expect(await listed(parked)).toBe("not_signed: Parked: disputed by the agent");
    expect(await listed(await decide(parked, "reject"))).toBe("not_signed: Rejected");
    const stopped = await runs.start();
    await server.agent.post(`/traces/${stopped.run.root_trace_id}/stop`, { reason: "Enough." });
    expect(await listed(stopped)).toBe("not_signed: Stopped");

    const claimed = await server.agent.post("/runs", { scope: "tasks", anchor: ANCHOR });
    await server.agent.post(`/traces/${claimed.root_trace_id}/report`, {
      attempt: 1,
      report: report(),
      wait: 20,
    });
    expect(await listed(claimed)).toBe("not_signed: Passed on claims alone");
  });

  test("a signature says what it lacks", async () => {
    const unchecked = await runs.submit(await runs.start({}, { checks: [] }), evidence(randomUUID(), []));
    expect(await listed(unchecked)).toBe("signed: With no checks");
    const failed = await runs.submit(await runs.start(), evidence(randomUUID(), [check("failed")]));
    expect(await listed(await runs.judge(failed, "passed"))).toBe("signed: Despite a failed check");
    const flawed = await runs.submit(await runs.start(), evidence(`flawed ${randomUUID()}`));
    expect(await listed(await runs.judge(flawed, "passed"))).toBe("signed: With a failure overruled");
    const partial = await runs.submit(
      await runs.start(),
      evidence(randomUUID(), [check("passed")], { files_left_out: 1 }),
    );
    expect(await listed(await runs.judge(partial, "passed"))).toBe("signed: With files left out");
    const waived = await runs.start();
    await server.admin.post(`/runs/${waived.id}/waivers`, { command: "npm test", reason: "It is broken." });
    expect(await listed(await runs.submit(waived, evidence(randomUUID(), [])))).toBe(
      "signed: With a check waived",
    );
  });

  test("filters combine, page newest first, and find a remote however it was cloned", async () => {
    const on = (repository: string, branch: string, title: string) => ({
      title,
      checkout: { ...CHECKOUT, repository, branch },
    });
    await runs.submit(await runs.start(on("git@code.example:acme/api.git", "main", "One")));
    await runs.plan(on("https://code.example/acme/api", "trial", "Two"));
    await runs.start(on("https://code.example/acme/api.git", "main", "Three"));
    await runs.plan(on("https://code.example/acme/web.git", "trial", "Four"));
    const titles = async (query: Json) => (await list(query)).map(({ title }) => title);

    const repository = "code.example/acme/api";
    expect(await titles({ repository })).toEqual(["Three", "Two", "One"]);
    expect(await titles({ repository: "ssh://git@code.example/acme/api", branch: "main" })).toEqual([
      "Three",
      "One",
    ]);
    expect(await titles({ branch: "trial" })).toEqual(["Four", "Two"]);
    expect(await titles({ repository, progress: "signed" })).toEqual(["One"]);
    expect(await titles({ repository, status: "active" })).toEqual(["Three", "Two"]);
    expect(await titles({ repository, search: "two" })).toEqual(["Two"]);
    const { next_cursor: cursor } = await server.agent.get(`/runs?repository=${repository}&limit=2`);
    expect(await titles({ repository, cursor })).toEqual(["One"]);
    expect(
      (await (await connect(server.url)).call("list_runs", { repository, progress: "signed" })).items,
    ).toMatchObject([{ title: "One", progress: "signed", repository_name: repository, branch: "main" }]);

    const first = await server.agent.get("/repositories?limit=1");
    const rest = await server.agent.get(`/repositories?cursor=${first.next_cursor}`);
    expect([first.items, rest.items[0]]).toEqual([[{ name: repository }], { name: "code.example/acme/web" }]);
    const { admin: outsider } = await addProject(server);
    expect((await outsider.get("/repositories")).items).toEqual([]);
    expect((await outsider.get(`/runs?repository=${repository}`)).items).toEqual([]);
  });

  test("a run is listed where its work started, whatever the names hold", async () => {
    const odd = () => `\0${String.fromCharCode(...randomBytes(1000), 0xd800)}`;
    const wide = () =>
      Array.from(randomBytes(1000), (byte, index) => String.fromCharCode(0x4e00 + byte * 50 + index));
    for (const [repository, branch] of [
      [odd(), odd()],
      [wide().join(""), wide().join("")],
    ]) {
      const { run } = await runs.start(
        {},
        { base: { ...CHECKOUT, tree: CHECKOUT.commit, repository, branch } },
      );
      expect(await list({ repository: run.repository_name, branch: run.branch })).toMatchObject([
        { id: run.id },
      ]);
    }
  });
});
