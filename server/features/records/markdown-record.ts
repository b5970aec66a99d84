import type { Reader } from "@/server/db/backend";
import { unpackValue } from "@/server/db/packing";
import { bytes } from "@/server/db/sql";
import type { ReadBody } from "@/server/engine/store/bodies";
import { readLog, readRows } from "@/server/engine/store/read-rows";
import { describeEvent, type Event } from "@/server/protocol/events";
import type { RootTaskAnchor } from "@/server/protocol/fields";
import { ROOT } from "@/server/protocol/ids";
import type { BodyRef, Finding, Revision } from "@/server/protocol/run/records";
import type { PlanHistory, Run } from "@/server/protocol/run/state";
import type { Plan } from "@/server/protocol/text";
import { bodiesOfProgress } from "@/server/protocol/trace/events";
import type { Ruling, TaskBrief, TaskReport } from "@/server/protocol/trace/objects";
import type { ValidationResult } from "@/server/protocol/trace/records";
import { parentOf, type Trace } from "@/server/protocol/trace/state";
import { workOf } from "@/server/protocol/work/state";
import { each, type OpenBodies, type Pair, who, words } from "./markdown-parts";
import { block, facts, inline, tableHead, tableRow } from "./markdown-text";
import { workSections } from "./markdown-work";
import { type HeadRow, readBodies } from "./queries/run-rows";

const TRACES_AT_ONCE = 100;

function summary(run: Run, { revisions }: PlanHistory, hash: Buffer): string {
  const approved = run.approval && revisions[run.approval.revision - 1];
  return facts(
    ["Run", run.id],
    [
      "Imported",
      run.imported && `a copy of run ${run.imported.id}, then ${run.imported.status}. It approves nothing.`,
    ],
    [
      "Status",
      [run.status, run.parked && words(run.parked.reason), run.end_reason].filter(Boolean).join(": "),
    ],
    ["Approved", run.approval ? `revision ${run.approval.revision}, by ${who(run.approval.by)}` : "nothing"],
    ["Approved text's SHA-256", approved?.digest],
    ["Scope", run.scope],
    ["Author", [run.author.name, run.author.model].filter(Boolean).join(", ")],
    ["Created", run.created_at],
    ["As of", `event ${run.sequence}, ${run.updated_at}`],
    ["Hash of the log", hash.toString("hex")],
  );
}

async function* goal(open: OpenBodies, run: Run) {
  if (!run.anchor && !run.request && !run.work) return;
  const { directions } = workOf(run);
  const read = await open([run.anchor, run.request, ...directions.map(({ body }) => body)]);
  const request = run.request && read<string>(run.request);
  yield "\n## Goal";
  if (request) yield block(request);
  if (run.anchor) {
    const { objective, completion_criteria, constraints } = read<RootTaskAnchor>(run.anchor);
    yield `\n${facts(["Objective", objective !== request && objective], ...each("Done when", completion_criteria), ...each("Constraint", constraints))}`;
  }
  for (const [index, { body, created_at }] of directions.entries())
    yield `\n### Direction ${index + 1} from the user, ${created_at}\n${block(read<string>(body))}`;
}

async function* revisionSection(open: OpenBodies, plan: PlanHistory, revision: Revision) {
  const isOwn = (entry: { revision: number }) => entry.revision === revision.revision;
  yield `\n## Revision ${revision.revision}\n`;
  yield facts(
    ["By", `${who(revision.by)}, ${revision.created_at}`],
    ["SHA-256", revision.digest],
    ...each(
      "Attached",
      revision.attachments.map(({ name }) => name),
    ),
  );
  yield block((await open([revision.body]))<Plan>(revision.body));
  for (const round of plan.rounds.filter(isOwn)) {
    yield `### Round ${round.round_index}: ${words(round.verdict)}\n`;
    const { repeat_of } = round;
    yield `${facts(
      ["Reviewer", `${round.reviewer}, ${round.created_at}`],
      [
        "Repeats",
        repeat_of && `round ${repeat_of.round_index} of run ${repeat_of.run_id}, with no model call`,
      ],
      ["Independence", words(round.independence)],
      ["Summary", round.summary],
    )}\n`;
  }
  for (const { decision, by, created_at, reason, comments, revoked } of plan.decisions.filter(isOwn)) {
    const notes = comments.map(({ text, quote }) => (quote ? `“${quote}”: ${text}` : text));
    yield `### Decision: ${revoked ? "approval revoked" : words(decision)}\n`;
    yield `${facts(["By", `${who(by)}, ${created_at}`], ["Reason", reason], ...each("Comment", notes))}\n`;
  }
}

function findingSection({
  id,
  title,
  severity,
  status,
  by,
  revision,
  quote,
  detail,
  history,
}: Finding): string {
  const since = history.map((entry) => `${words(entry.kind)}, by ${who(entry.by)}: ${entry.note}`);
  const raised = `by ${who(by)}, on revision ${revision}`;
  return `\n### ${id}: ${inline(title)}\n\n${facts(["Status", `${status}, ${severity}`], ["Raised", raised], ["Quote", quote], ["Detail", detail], ...each("Then", since))}`;
}

function traceSection(read: ReadBody, trace: Trace): string {
  const brief = trace.brief ? read<TaskBrief>(trace.brief) : null;
  const reports = [...trace.report_history, ...(trace.report ? [trace.report] : [])].flatMap(
    (report): Pair[] => [
      [`Report ${report.attempt}`, `${words(report.outcome)}: ${read<TaskReport>(report.body).summary}`],
      ...report.validations.map(({ body }): Pair => {
        const { outcome, validated_by, reason } = read<ValidationResult>(body);
        return [`Validation ${report.attempt}`, `${outcome}, by ${who(validated_by)}: ${reason}`];
      }),
    ],
  );
  const reviews = trace.reviews.map(
    ({ attempt, decision, by, body }): Pair => [
      `Review ${attempt}`,
      `${words(decision)}, by ${who(by)}: ${read<Ruling>(body).reason}`,
    ],
  );
  return `\n### Trace ${trace.number}: ${inline(trace.title)}\n\n${facts(
    ["Status", words(trace.status)],
    ["Parent", trace.number !== ROOT && `trace ${parentOf(trace)}`],
    ["Objective", brief?.objective !== trace.title && brief?.objective],
    ...each("Done when", brief?.completion_criteria ?? []),
    ...reports,
    ...reviews,
  )}`;
}

async function* traceSections(db: Reader, id: string, run: Run, open: OpenBodies) {
  const waiting: Trace[] = [];
  async function sections() {
    const traces = waiting.splice(0);
    const read = await open(traces.flatMap(bodiesOfProgress).map(([, ref]) => ref));
    return traces.map((trace) => traceSection(read, trace));
  }
  for await (const { record, number } of readRows(db, "traces", id)) {
    const trace: Trace = JSON.parse(record);
    if (number === ROOT) {
      yield* workSections(open, run, trace);
      yield "\n## Traces\n\nEach report is its agent's claim.";
    }
    if (waiting.push(trace) === TRACES_AT_ONCE) yield* await sections();
  }
  yield* await sections();
}

/** A run for people to read: who approved what, and on what grounds. It is not for importing. */
export async function* markdownRecord(db: Reader, id: string, row: HeadRow): AsyncGenerator<string> {
  const run: Run = JSON.parse(row.head);
  const plan = unpackValue<PlanHistory>(row.plan);
  const open: OpenBodies = async (refs) => {
    const found = new Map<BodyRef, Buffer>();
    const hashes = [...new Set(refs)].flatMap((ref) => (ref ? [bytes(ref)] : []));
    for await (const { hash, content } of readBodies(db, id, hashes))
      found.set(hash.toString("hex"), content);
    return (ref) => {
      const content = found.get(ref);
      if (!content) throw new Error(`Body ${ref} is missing. Run countersign verify.`);
      return unpackValue(content);
    };
  };

  yield `# ${inline(run.title) || "Run"}\n\n${summary(run, plan, row.hash)}`;
  yield* goal(open, run);
  for (const revision of plan.revisions) yield* revisionSection(open, plan, revision);
  if (plan.findings.length > 0) yield* ["\n## Findings", ...plan.findings.map(findingSection)];
  yield* traceSections(db, id, run, open);

  yield `\n## Events\n\n${tableHead("Event", "When", "Who", "What", "Trace", "Why")}`;
  for await (const { sequence, data } of readLog(db, id, run.sequence)) {
    const event: Event = JSON.parse(data);
    const why =
      "decision" in event
        ? event.decision.reason
        : "detail" in event
          ? event.detail
          : "reason" in event
            ? event.reason
            : null;
    yield tableRow(
      sequence,
      event.at,
      who(event.actor),
      describeEvent(event),
      "trace" in event ? event.trace : "",
      why ?? "",
    );
  }
}
