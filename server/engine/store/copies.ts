import type { Sql } from "@/server/db/sql";
import type { Event } from "@/server/protocol/events";
import type { BodyRef } from "@/server/protocol/run/records";
import type { State } from "@/server/protocol/state";
import type { ValidationResult } from "@/server/protocol/trace/records";
import { workOf } from "@/server/protocol/work/state";

type Change = { after: State; events: Event[]; bodies: [BodyRef, Buffer][] };

/** The other runs whose words or code these events bring into the run. A purge of those must be able to name it. */
export function sourcesOf({ after: { run }, events, bodies }: Change): string[] {
  const sources = events.flatMap((event) => {
    switch (event.type) {
      case "verdict_given":
        return event.round.repeat_of?.run_id ?? [];
      case "refusal_recalled":
      case "approval_carried":
        return event.run_id;
      case "evidence_filed":
        return event.submission.inherits ? workOf(run).inherits : [];
      case "validation_given": {
        // A repeated verdict costs no tokens, so hardly any other is read.
        const body = event.tokens === 0 && bodies.find(([ref]) => ref === event.body)?.[1];
        return (body && (JSON.parse(body.toString()) as ValidationResult).repeat_of) || [];
      }
      case "run_imported":
        return run.imported?.id ?? [];
      default:
        return [];
    }
  });
  return [...new Set(sources)].filter((id) => id !== run.id);
}

/** A part of the commit. */
export function insertCopies(sql: Sql, sources: string[]): string {
  return `INSERT INTO copies (source_id, run_id) SELECT unnest(${sql.bind(sources, "uuid[]")}), id FROM head
    ON CONFLICT DO NOTHING`;
}
