import type { Page } from "@/server/protocol/paging";
import { badField } from "@/server/protocol/request-error";

/** `rows` holds one more than `limit` where there is a next page. */
export function toPage<Row, Item>(
  rows: Row[],
  limit: number,
  view: (row: Row) => Item,
  cursorOf: (row: Row) => string | number,
): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    items: rows.slice(0, limit).map(view),
    next_cursor: last === undefined ? null : String(cursorOf(last)),
  };
}

export function checkCursor(
  cursor: string | null | undefined,
  isValid: (cursor: string) => boolean,
): string | null {
  if (cursor && !isValid(cursor))
    throw badField(["cursor"], "Pass `next_cursor` from the page before, unchanged.");
  return cursor || null;
}

export function numberCursor(cursor: string | null | undefined, start: number): number {
  return Number(checkCursor(cursor, (text) => /^\d{1,9}$/.test(text)) ?? start);
}
