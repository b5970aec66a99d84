import pg from "pg";
import type { Reader } from "@/server/db/backend";
import { readMigrations } from "@/server/db/migrate";

export type Column = { name: string; type: string; counter: string | null };
/** `sql` is the name as a statement spells it. */
export type Table = { name: string; sql: string; columns: Column[]; parents: string[] };
/** Each value in PostgreSQL's text form, which every version reads. Bytes are base64. */
export type Row = (string | null)[];

const CATALOGUE = `
  SELECT relname AS name,
    (SELECT json_agg(json_build_object('name', attname, 'type', format_type(atttypid, atttypmod),
       'counter', pg_get_serial_sequence(attrelid::regclass::text, attname)) ORDER BY attnum)
     FROM pg_attribute WHERE attrelid = t.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '') AS columns,
    ARRAY(SELECT parent.relname::text FROM pg_constraint JOIN pg_class parent ON parent.oid = confrelid
          WHERE conrelid = t.oid AND confrelid <> t.oid) AS parents
  FROM pg_class t WHERE relkind = 'r' AND relnamespace = to_regnamespace(quote_ident(current_schema()))
  ORDER BY relname`;

const ROWS_AT_ONCE = 2000;
const BYTES_AT_ONCE = 8 * 2 ** 20;

/** Every table that a migration names, each after those that it refers to. Other programs' tables are left out. */
export async function ownTables(db: Reader): Promise<Table[]> {
  const migrations = readMigrations()
    .map(({ sql }) => sql)
    .join("\n");
  const found = await db.query<Omit<Table, "sql">>({ text: CATALOGUE });
  const left = found
    .map((table) => ({ ...table, sql: pg.escapeIdentifier(table.name) }))
    .filter(({ sql }) => migrations.includes(`TABLE ${sql}`) || migrations.includes(`RENAME TO ${sql}`));
  const ordered: Table[] = [];
  while (left.length > 0) {
    const free = left.findIndex(({ parents }) => !left.some(({ name }) => parents.includes(name)));
    if (free < 0) throw new Error("The tables refer to each other in a circle.");
    ordered.push(...left.splice(free, 1));
  }
  return ordered;
}

const quoted = ({ name }: Column) => pg.escapeIdentifier(name);
const asText = (column: Column) =>
  column.type === "bytea" ? `encode(${quoted(column)}, 'base64')` : `${quoted(column)}::text`;
const fromText = (column: Column) =>
  column.type === "bytea" ? `decode(${quoted(column)}, 'base64')` : `${quoted(column)}::${column.type}`;

/**
 * Inside a transaction, a whole table in batches of bounded size. One cursor reads the sizes ahead, since a row
 * may have a few bytes or many megabytes.
 */
export async function* readTable(db: Reader, { sql, columns }: Table): AsyncGenerator<Row[]> {
  const sizes = columns
    .filter(({ type }) => type === "text" || type === "bytea")
    .map((column) => `coalesce(octet_length(${quoted(column)}), 0)`);
  await db.query({
    text: `DECLARE ahead NO SCROLL CURSOR FOR SELECT ctid::text, ${[0, ...sizes].join(" + ")} AS size FROM ${sql}`,
  });
  const text = `SELECT ${columns.map((column, index) => `${asText(column)} AS c${index}`).join(", ")}
    FROM ${sql} WHERE ctid = ANY($1::tid[])`;
  for (;;) {
    const places = await db.query<{ ctid: string; size: number }>({
      text: `FETCH ${ROWS_AT_ONCE} FROM ahead`,
    });
    if (places.length === 0) break;
    while (places.length > 0) {
      let bytes = 0;
      const full = places.findIndex(({ size }) => {
        bytes += size;
        return bytes > BYTES_AT_ONCE;
      });
      const batch = places.splice(0, full < 0 ? places.length : full + 1).map(({ ctid }) => ctid);
      yield (await db.query<Record<string, string | null>>({ text, values: [batch] })).map(Object.values);
    }
  }
  await db.query({ text: "CLOSE ahead" });
}

export async function insertRows(db: Reader, { sql, columns }: Table, rows: Row[]): Promise<void> {
  const names = columns.map(quoted).join(", ");
  await db.query({
    text: `INSERT INTO ${sql} (${names}) OVERRIDING SYSTEM VALUE SELECT ${columns.map(fromText).join(", ")}
      FROM unnest(${columns.map((_, index) => `$${index + 1}::text[]`).join(", ")}) AS new(${names})`,
    values: columns.map((_, index) => rows.map((row) => row[index])),
  });
}

/** After loading: counters go on from the highest value, and the planner learns the table's size. */
export async function settleTable(db: Reader, { sql, columns }: Table): Promise<void> {
  for (const column of columns.filter(({ counter }) => counter)) {
    await db.query({
      text: `SELECT setval($1, max(${quoted(column)})) FROM ${sql}`,
      values: [column.counter],
    });
  }
  await db.query({ text: `ANALYZE ${sql}` });
}
