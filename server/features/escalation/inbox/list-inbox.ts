import { authorizeProject, type Ctx, notFound, type Person, projectsOf } from "@/server/engine/calls/caller";
import { checkCursor, toPage } from "@/server/engine/calls/page";
import { deliveryView } from "@/server/features/escalation/channels/deliveries";
import type { InboxItem, ListInboxInput } from "@/server/features/escalation/wire/inbox";
import { findListed } from "@/server/features/search/find";
import type { PageWindow } from "@/server/features/search/queries";
import { isUuid } from "@/server/protocol/ids";
import type { ItemReason } from "@/server/protocol/run/records";
import { type ItemRow, listItems, loadItems } from "./queries";

const isItemId = (id: string) => /^[\w-]+$/.test(id);
const iso = (time: Date | string) => new Date(time).toISOString();

function itemView(row: ItemRow): InboxItem {
  return {
    ...row,
    reason: row.reason as ItemReason,
    owner: row.owner_id && row.owner_name !== null ? { id: row.owner_id, name: row.owner_name } : null,
    deadline: iso(row.deadline),
    opened_at: iso(row.opened_at),
    closed_at: row.closed_at && iso(row.closed_at),
    acknowledged_at: row.acknowledged_at && iso(row.acknowledged_at),
    snoozed_until: row.snoozed_until && iso(row.snoozed_until),
    deliveries: row.deliveries.map(deliveryView),
  };
}

export async function listInbox(ctx: Ctx<Person>, input: ListInboxInput) {
  const { app, caller } = ctx;
  const { view, outage, search, run_id } = input;
  const projectIds = projectsOf(ctx, input.project_id);
  const filter = { view, outage, projectIds, personId: caller.id, folded: !outage && !search };
  const list = (window: PageWindow) => listItems(app.db, { ...filter, ...window });
  const page = {
    after: checkCursor(input.cursor, isItemId),
    limit: input.limit + 1,
    runIds: run_id ? [run_id].filter(isUuid) : undefined,
  };
  const listed = await (search ? findListed(app, search, page, list) : list(page));
  const rows = await loadItems(
    app.db,
    listed.map(({ id }) => id),
  );
  return toPage(rows, input.limit, itemView, ({ id }) => id);
}

export async function requireItem(ctx: Ctx<Person>, id: string): Promise<ItemRow> {
  const [item] = isItemId(id) ? await loadItems(ctx.app.db, [id]) : [];
  if (!item) throw notFound("item");
  authorizeProject(ctx, item.project_id, "item");
  return item;
}

export async function getItem(ctx: Ctx<Person>, { id }: { id: string }): Promise<InboxItem> {
  return itemView(await requireItem(ctx, id));
}
