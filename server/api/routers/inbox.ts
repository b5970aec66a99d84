import { z } from "zod";
import { router, viewer } from "@/server/api/trpc";
import { pageOf } from "@/server/protocol/wire/common";
import { InboxItem, ListInboxInput } from "@/server/protocol/wire/inbox";
import { countInbox, listInbox } from "@/server/services/inbox/list-inbox";

export const inbox = router({
  list: viewer
    .meta({ rest: "GET /inbox", summary: "List what needs a person: alarms first, then the oldest" })
    .input(ListInboxInput)
    .output(pageOf(InboxItem))
    .query(({ ctx, input }) => listInbox(ctx, input)),

  count: viewer.output(z.object({ open: z.int(), alarms: z.int() })).query(({ ctx }) => countInbox(ctx)),
});
