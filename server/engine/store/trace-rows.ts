import { type Columns, type Sql, storable } from "@/server/db/sql";
import { waitsOn } from "@/server/protocol/trace/next";
import type { ContextItem } from "@/server/protocol/trace/records";
import { isOpen, parentOf, type Trace } from "@/server/protocol/trace/state";
import { externalHash } from "./runs";

export const TRACE_COLUMNS: Columns<Trace> = {
  number: ["int", (trace) => trace.number],
  parent: ["int", parentOf],
  ordinal: ["int", (trace) => trace.ordinal],
  // An array of arrays would be flattened, so each path travels as its text.
  path: ["text", (trace) => `{${trace.path}}`],
  born: ["int", (trace) => trace.timeline[0]?.[0]],
  batch: ["int", (trace) => trace.batch],
  status: ["text", (trace) => trace.status],
  pending: ["text", (trace) => (isOpen(trace) ? trace.status : trace.owed && "owed")],
  waits_on: ["text", waitsOn],
  external_hash: ["bytea", (trace) => (trace.external_id === null ? null : externalHash(trace.external_id))],
  title: ["text", (trace) => storable(trace.title)],
  record: ["text", (trace) => JSON.stringify(trace)],
};
const NAMES = Object.keys(TRACE_COLUMNS);
const CHANGING = ["batch", "status", "pending", "waits_on", "title", "record"];

/** A part of the commit. */
export function upsertTraces(sql: Sql, traces: Trace[]): string {
  return `INSERT INTO traces (run_id, ${NAMES.join(", ")})
    SELECT head.id, ${NAMES.map((name) => (name === "path" ? "path::int[]" : name)).join(", ")}
    FROM head, ${sql.table(traces, TRACE_COLUMNS)}
    ON CONFLICT (run_id, number) DO UPDATE SET ${CHANGING.map((name) => `${name} = excluded.${name}`).join(", ")}`;
}

/** A part of the commit. */
export function insertContextItems(sql: Sql, items: ContextItem[]): string {
  const table = sql.table(items, {
    ref_id: ["text", (item) => item.ref_id],
    trace: ["int", (item) => item.trace],
    record: ["text", (item) => JSON.stringify(item)],
  });
  return `INSERT INTO context_items (run_id, ref_id, trace, record) SELECT head.id, new.* FROM head, ${table}`;
}
