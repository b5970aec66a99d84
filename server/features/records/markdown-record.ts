import type { Reader } from "@/server/db/backend";
import { unpackValue } from "@/server/db/packing";
import { bytes } from "@/server/db/sql";
import { readLog } from "@/server/engine/store/read-rows";
import { describeEvent, type Event } from "@/server/protocol/events";
import type { RootTaskAnchor } from "@/server/protocol/fields";
import { block, facts, inline, tableHead, tableRow } from "@/server/protocol/markdown-text";
import { PROGRESS_LABELS, progressOf } from "@/server/protocol/run/progress";
import type { BodyRef, Finding, Revision } from "@/server/protocol/run/records";
import type { PlanHistory, Run } from "@/server/protocol/run/state";
import type { Plan } from "@/server/protocol/text";
import { workOf } from "@/server/protocol/work/state";
import { each, type OpenBodies, who, words } from "./markdown-parts";
import { traceSections } from "./markdown-traces";
import { type HeadRow, readBodies } from "./queries/run-rows";

function summary(run: Run, { revisions }: PlanHistory, hash: Buffer): string {
  const approved = run.approval && revisions[run.approval.revision - 1];
  const { progress, note } = progressOf(run);
  return facts(
    ["Run", run.id],
    ["What happened", `${PROGRESS_LABELS[progress]}. ${note}.`],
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
    ["Approved in run", run.approval?.run_id],
    ["Pull request", run.pull_request],
    ["Scope", run.scope],
    ["Author", [run.author.name, run.author.model].filter(Boolean).join(", ")],
    ["Created", run.created_at],
    ["As of", `event ${run.sequence}, ${run.updated_at}`],
    ["Hash of the log", hash.toString("hex")],
  );
}

async function* goal(open: OpenBodies, run: Run) {
  const { directions } = workOf(run);
  if (!run.anchor && !run.request && directions.length === 0) return;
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
