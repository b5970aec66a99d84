import type { Reader } from "@/server/db/backend";
import type { ReadBody } from "@/server/engine/store/bodies";
import { readRows } from "@/server/engine/store/read-rows";
import { ROOT } from "@/server/protocol/ids";
import { facts, inline } from "@/server/protocol/markdown-text";
import type { Run } from "@/server/protocol/run/state";
import { RECORDED_TEXTS } from "@/server/protocol/sub-agent/recorded";
import { bodiesOfProgress } from "@/server/protocol/trace/events";
import type { Ruling, TaskBrief, TaskReport } from "@/server/protocol/trace/objects";
import type { Report, ValidationResult } from "@/server/protocol/trace/records";
import { parentOf, reportsOf, type Trace } from "@/server/protocol/trace/state";
import { workOf } from "@/server/protocol/work/state";
import { attemptSection, claimFacts } from "./markdown-attempt";
import { each, type OpenBodies, type Pair, who, words } from "./markdown-parts";
import { workSections } from "./markdown-work";

const TRACES_AT_ONCE = 100;

function reportFacts(read: ReadBody, report: Report, observed: boolean): Pair[] {
  const claim = read<TaskReport>(report.body);
  const basis = observed ? "on the observed change" : "on claims alone";
  return [
    [`Report ${report.attempt}`, `${words(report.outcome)}: ${claim.summary}`],
    ...(observed ? [] : claimFacts(claim)),
    ...report.validations.map(({ body }): Pair => {
      const { outcome, validated_by, reason } = read<ValidationResult>(body);
      return [`Validation ${report.attempt}`, `${outcome} ${basis}, by ${who(validated_by)}: ${reason}`];
    }),
    [`No verdict on ${report.attempt}`, report.recorded && RECORDED_TEXTS[report.recorded]],
  ];
}

/** Evidence is large, so it is read for one attempt at a time. */
async function* changeSections(open: OpenBodies, trace: Trace) {
  for (const { attempt, observed, body: claim, validations: verdicts } of reportsOf(trace)) {
    const title = `Trace ${trace.number}, attempt ${attempt}: the sub-agent's own change`;
    if (observed) yield* attemptSection(open, title, { ...observed, claim, verdicts });
  }
}

function traceSection(read: ReadBody, run: Run, trace: Trace): string {
  const brief = trace.brief ? read<TaskBrief>(trace.brief) : null;
  const attempts = trace.number === ROOT ? workOf(run).attempts : [];
  const reports = reportsOf(trace).flatMap((report) =>
    reportFacts(
      read,
      report,
      !!report.observed || attempts.some(({ attempt }) => attempt === report.attempt),
    ),
  );
  const reviews = trace.reviews.map(
    ({ attempt, decision, by, body }): Pair => [
      `Review ${attempt}`,
      `${words(decision)}, by ${who(by)}: ${read<Ruling>(body).reason}`,
    ],
  );
  return `\n### Trace ${trace.number}: ${inline(trace.title)}\n\n${facts(
    ["Status", words(trace.status)],
    ["Sub-agent", trace.sub_agent && "a coding agent started it, and a hook recorded it"],
    ["Parent", trace.number !== ROOT && `trace ${parentOf(trace)}`],
    ["Objective", brief?.objective !== trace.title && brief?.objective],
    ...each("Done when", brief?.completion_criteria ?? []),
    ...reports,
    ...reviews,
  )}`;
}

export async function* traceSections(db: Reader, id: string, run: Run, open: OpenBodies) {
  const waiting: Trace[] = [];
  async function* sections() {
    const traces = waiting.splice(0);
    const read = await open(traces.flatMap(bodiesOfProgress).map(([, ref]) => ref));
    for (const trace of traces) {
      yield traceSection(read, run, trace);
      yield* changeSections(open, trace);
    }
  }
  for await (const { record, number } of readRows(db, "traces", id)) {
    const trace: Trace = JSON.parse(record);
    if (number === ROOT) {
      yield* workSections(open, run, trace);
      yield "\n## Traces\n\nEach report is its agent's claim.";
    }
    if (waiting.push(trace) === TRACES_AT_ONCE) yield* sections();
  }
  yield* sections();
}
