import { isDeepStrictEqual } from "node:util";
import type { Difference } from "@/local/operator";
import type { Reader } from "@/server/db/backend";
import { listColumns } from "@/server/db/list-columns";
import { unpackedOrEmpty } from "@/server/db/packing";
import { itemsOf } from "@/server/engine/store/inbox-items";
import { readRows } from "@/server/engine/store/read-rows";
import { externalHash } from "@/server/engine/store/runs";
import { TRACE_COLUMNS } from "@/server/engine/store/trace-rows";
import { sha256 } from "@/server/protocol/digest";
import { type Run, waitingOn } from "@/server/protocol/run/state";
import type { State } from "@/server/protocol/state";
import { isJsonObject, tryParseJson } from "@/server/protocol/text";
import type { ContextItem } from "@/server/protocol/trace/records";
import type { Trace } from "@/server/protocol/trace/state";
import type { HeadRow, OpenItem } from "./queries/run-rows";
import type { WrongRows } from "./queries/write-rows";
import type { CheckedReplay } from "./replay-log";

type Columns = Record<string, unknown>;

/** What a comparison found: in words, and as the keys of the rows to write again. */
export class Differences {
  readonly all: Difference[] = [];
  readonly rows: WrongRows = { traces: [], context_items: [], inbox_items: [] };

  add(kind: Difference["kind"], what: string): void {
    this.all.push({ kind, what });
  }
}

/** The columns that differ. Of one that holds JSON, the fields that do, since the order of keys means nothing. */
function differing(row: Columns, expected: Columns, json: string[] = []): string[] {
  return Object.entries(expected).flatMap(([name, value]) => {
    if (isDeepStrictEqual(row[name], value)) return [];
    const [found, wanted] = json.includes(name)
      ? [row[name], value].map((one) => tryParseJson(String(one)))
      : [];
    if (!isJsonObject(found) || !isJsonObject(wanted)) return [name];
    const fields = Object.keys({ ...found, ...wanted });
    return fields
      .filter((field) => !isDeepStrictEqual(found[field], wanted[field]))
      .map((field) => `${name}.${field}`);
  });
}

export function originColumns({ project_id, scope, external_id, generation }: Run): Columns {
  return {
    project_id,
    scope,
    generation,
    external_hash: external_id === null ? null : externalHash(external_id),
  };
}

export function compareHead(row: HeadRow | null, { state, hash }: CheckedReplay): Difference | null {
  const { run, plan } = state;
  if (!row) return { kind: "row", what: "the run's own row is missing" };
  // The row is the only witness to where the log ends, so a log that disagrees with it cannot overrule it.
  if (row.sequence > run.sequence)
    return { kind: "log", what: `the log ends at event ${run.sequence} of ${row.sequence}` };
  if (row.sequence === run.sequence && !row.hash.equals(hash)) {
    return { kind: "log", what: "the log's last hash is not the one in the run's row" };
  }
  const expected = {
    ...originColumns(run),
    ...listColumns(run),
    sequence: run.sequence,
    status: run.status,
    waiting_on: waitingOn(run),
    head: JSON.stringify(run),
    plan: JSON.stringify(plan),
  };
  const columns = differing({ ...row, plan: unpackedOrEmpty(row.plan).toString() }, expected, [
    "head",
    "plan",
  ]);
  return columns.length > 0
    ? { kind: "row", what: `the run's own row differs in ${columns.join(", ")}` }
    : null;
}

export function compareItems(open: OpenItem[], state: State, found: Differences): void {
  const needed = itemsOf(state);
  if (state.run.imported) needed.clear();
  const wrong = (id: string, what: string) => {
    found.rows.inbox_items.push(id);
    found.add("row", `inbox item ${id} ${what}`);
  };
  for (const row of open) {
    const item = needed.get(row.id);
    const columns =
      item &&
      differing(row, { reason: item.reason, trace_id: item.trace_id, project_id: state.run.project_id });
    if (!columns) wrong(row.id, "is open, but nothing waits for a person");
    else if (columns.length > 0) wrong(row.id, `differs in ${columns.join(", ")}`);
    needed.delete(row.id);
  }
  for (const id of needed.keys()) wrong(id, "should be open");
}

const traceColumns = (trace: Trace) => ({
  ...Object.fromEntries(
    Object.entries(TRACE_COLUMNS).map(([name, [, value]]) => [name, value(trace) ?? null]),
  ),
  path: trace.path,
});
const contextColumns = (item: ContextItem) => ({ trace: item.trace, record: JSON.stringify(item) });

export async function compareTree(db: Reader, replay: CheckedReplay, found: Differences): Promise<void> {
  async function compare<Key, Record>(
    table: "traces" | "context_items",
    [key, noun]: [column: string, noun: string],
    records: Map<Key, Record>,
    columnsOf: (record: Record) => Columns,
    wrongKeys: Key[],
  ) {
    const wrong = (id: Key, what: string) => {
      wrongKeys.push(id);
      found.add("row", `${noun} ${id} ${what}`);
    };
    // Rows are never deleted, so whatever exists by now has to turn up. The replay updates `records` in place.
    const unseen = new Set(records.keys());
    for await (const row of readRows(db, table, replay.id)) {
      await replay.advanceTo(row.as_of);
      const id = row[key] as Key;
      const record = records.get(id);
      const columns = record && differing(row, columnsOf(record), ["record"]);
      if (!columns) wrong(id, "is in no event");
      else if (columns.length > 0) wrong(id, `differs in ${columns.join(", ")}`);
      unseen.delete(id);
    }
    for (const id of unseen) wrong(id, "is missing");
  }
  const { traces, contexts } = replay.state;
  await compare("traces", ["number", "trace"], traces, traceColumns, found.rows.traces);
  await compare(
    "context_items",
    ["ref_id", "context item"],
    contexts,
    contextColumns,
    found.rows.context_items,
  );
}

export async function compareBodies(db: Reader, { id, bodies }: CheckedReplay, found: Differences) {
  const altered = new Set<string>();
  for await (const { hash, content: stored } of readRows(db, "bodies", id)) {
    const content = unpackedOrEmpty(stored);
    const ref = hash.toString("hex");
    if (sha256(content) === ref) bodies.found(ref, tryParseJson(content.toString()), content.length);
    else altered.add(ref);
  }
  for (const ref of altered) found.add("body", `body ${ref} was altered: it differs from its hash`);
  for (const ref of new Set(bodies.missing()))
    if (!altered.has(ref)) found.add("body", `body ${ref} is missing`);
}
