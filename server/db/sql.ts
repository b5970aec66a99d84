import utils from "pg/lib/utils.js";
import type { Statement } from "./backend";

export type Columns<Row> = Record<string, [type: string, value: (row: Row) => unknown]>;

/** Left to the driver, all of a large commit's arrays would be written out in one go, holding up every other call. */
const arrayText = (values: unknown[]) => Buffer.from(utils.prepareValue(values));

/** Collects one statement's bound values. Only names and types from our own code are ever spliced in. */
export class Sql {
  readonly values: unknown[] = [];

  bind(value: unknown, type: string): string {
    return `$${this.values.push(value)}::${type}`;
  }

  /**
   * One row as it is. Any other number as one array a column, so that the statement's text does not depend on their
   * count. The sub-selects hide that count from PostgreSQL, which would otherwise plan the statement afresh each time.
   */
  table<Row>(rows: Row[], columns: Columns<Row>): string {
    const parts = Object.values(columns).map(([type, value]) =>
      rows.length === 1
        ? this.bind(value(rows[0] as Row), type)
        : `(SELECT ${this.bind(arrayText(rows.map(value)), "text")}::${type}[])`,
    );
    const source = rows.length === 1 ? `(VALUES (${parts.join(", ")}))` : `unnest(${parts.join(", ")})`;
    return `${source} AS new(${Object.keys(columns).join(", ")})`;
  }

  statement(text: string): Statement {
    return prepared(text, this.values);
  }
}

const names = new Map<string, string>();

/** Each distinct text is parsed and planned once per connection. */
export function prepared(text: string, values: unknown[]): Statement {
  const name = names.get(text) ?? `countersign_${names.size}`;
  names.set(text, name);
  return { name, text, values };
}

export function bytes(hex: string): Buffer {
  return Buffer.from(hex, "hex");
}

/** A copy that a `text` column takes. The original stays whole inside JSON. */
export function storable(text: string): string {
  return text.replaceAll("\0", "\uFFFD");
}
