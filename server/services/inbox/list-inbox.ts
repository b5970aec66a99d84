import type { ItemReason } from "@/server/protocol/run/records";
import type { InboxItem, ListInboxInput } from "@/server/protocol/wire/inbox";
import { type Ctx, type Person, projectsOf } from "@/server/services/context";
import { checkCursor, toPage } from "@/server/services/page";
import { countOpenItems, type ItemRow, listItems } from "@/server/store/inbox";

function itemView(row: ItemRow): InboxItem {
  return {
    ...row,
    reason: row.reason as ItemReason,
    owner: row.owner_id && row.owner_name !== null ? { id: row.owner_id, name: row.owner_name } : null,
    deadline: row.deadline.toISOString(),
    opened_at: row.opened_at.toISOString(),
    closed_at: row.closed_at?.toISOString() ?? null,
  };
}

export async function listInbox(ctx: Ctx<Person>, input: ListInboxInput) {
  const rows = await listItems(ctx.app.db, {
    ...input,
    projectIds: projectsOf(ctx, input.project_id),
    personId: ctx.caller.id,
    after: checkCursor(input.cursor, (cursor) => /^[\w-]+$/.test(cursor)),
  });
  return toPage(rows, input.limit, itemView, ({ id }) => id);
}

export function countInbox(ctx: Ctx<Person>) {
  return countOpenItems(ctx.app.db, projectsOf(ctx));
}
