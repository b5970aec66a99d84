import { Readable, Writable } from "node:stream";
import type { ExportFormat } from "@/local/operator";
import { createOperator, readEnv } from "@/server/operator";
import type { Json } from "./harness/caller";
import type { TestServer } from "./harness/in-process";
import { agrees, refuse, type Script } from "./harness/models";
import { ANCHOR, brief, report } from "./work";

const quiet = () => {};

async function collect(write: (to: Writable) => Promise<unknown>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  await write(new Writable({ write: (chunk, _, done) => done(void chunks.push(chunk)) }));
  return Buffer.concat(chunks);
}

const streamOf = (file: Buffer | string) => Readable.from([Buffer.from(file)], { objectMode: false });

/** The operator's commands on the database that `settings` lead to, with files held in memory. */
export function operatorOn(settings: Record<string, string>) {
  const operator = createOperator(readEnv(settings));
  return {
    verify: (options = {}) => operator.verify(options, quiet),
    backup: () => collect((to) => operator.backup(to, quiet)),
    restore: (file: Buffer, options = {}) => operator.restore(() => streamOf(file), options, quiet),
    export: async (id: string, format: ExportFormat = "jsonl") =>
      String(await collect((to) => operator.exportRun(id, format, to, quiet))),
    import: async (file: Buffer | string, options = {}) =>
      (await operator.importRun(streamOf(file), options, quiet)).id,
  };
}

/** A scripted reviewer that refuses a "risky plan", and a scripted validator that passes every report. */
export const scriptedJudge: Script = ({ prompt }) =>
  prompt.startsWith("You are reviewing") && prompt.includes("risky plan")
    ? refuse("No way back")
    : agrees(prompt);

export const ODD_TEXT = "NUL \0, emoji 🧪, ``` and <img src=x> [a](http://example.com)\n# Heading";

let runs = 0;

/** A run with revisions, findings, a decision, a tree, context, a rewind and something left for a person. */
export async function eventfulRun({ agent, admin, decide }: TestServer): Promise<Json> {
  const attachments = [{ name: "notes.txt", content: ODD_TEXT }];
  const first = {
    scope: "full",
    anchor: ANCHOR,
    // A text that was refused before would get no review of its own.
    plan: `# A risky plan\n\n${ODD_TEXT}${".".repeat(runs++)}`,
    attachments,
    max_review_rounds: 1,
  };
  const run = await agent.post("/runs", first);
  const current = () => admin.get(`/runs/${run.id}`);
  while ((await current()).status !== "parked");
  await decide(await current(), "approve", { reason: `Fine. ${ODD_TEXT}`, plan: "# A careful plan" });

  const root = `/traces/${run.root_trace_id}`;
  const ref = await agent.post(`${root}/context`, {
    content: ODD_TEXT,
    source: "log",
    kind: "log",
    summary: "A log",
  });
  const briefs = [brief(ODD_TEXT, { context_refs: [ref] }), brief("Second"), brief("Third")];
  const { children } = await agent.post(`${root}/children`, {
    children: briefs.map((each) => ({ brief: each })),
  });
  const beforeReports = (await current()).sequence;
  for (const child of children.slice(0, 2))
    await agent.post(`/traces/${child.id}/report`, { attempt: 1, report: report(), wait: 20 });
  await admin.post(`/traces/${children[1].id}/rewind`, { sequence: beforeReports, reason: "Once more" });
  await agent.post(`${root}/reviews`, {
    child_trace_id: children[0].id,
    attempt: 1,
    decision: "ASCEND",
    reason: "Good",
  });
  await agent.post(`/traces/${children[2].id}/stop`, { reason: "Not needed" });
  return agent.post(`/runs/${run.id}/escalations`, { reason: "Have a look" });
}

/** Reads all that the pages read of a run. Throws unless every answer is 200. */
export async function readWhole({ admin }: Pick<TestServer, "admin">, id: string) {
  const run = await admin.get(`/runs/${id}`);
  const all = (paths: string[]) => Promise.all(paths.map(admin.get));
  const traces: Json[] = (await admin.get(`/runs/${id}/traces`)).items;
  const views = await all(
    traces.flatMap(({ id }) =>
      ["", "/history", "/protocol", "/children", "/children?at=2", "/context"].map(
        (part) => `/traces/${id}${part}`,
      ),
    ),
  );
  const plans = await all(run.revisions.map(({ revision }: Json) => `/runs/${id}/plans/${revision}`));
  const transcripts = await all(
    run.rounds.map(({ transcript }: Json) => `/runs/${id}/transcripts/${transcript}`),
  );
  const [events] = await all([`/runs/${id}/events?limit=1000`, `/runs/${id}/blockers`, `/runs/${id}/work`]);
  return { run, views, plans, transcripts, events: events.items };
}
