import { z } from "zod";
import { projectsOf } from "@/server/engine/calls/caller";
import { publicProcedure, rest, reviewer, router, viewer } from "@/server/engine/calls/procedure";
import * as wire from "@/server/features/escalation/wire/inbox";
import { pageOf } from "@/server/protocol/paging";
import { acknowledgeByLink, readLink } from "./alarm-link";
import { getItem, listInbox } from "./list-inbox";
import { countOpenItems } from "./queries";
import { acknowledgeItem, assignItem, snoozeItem } from "./update-item";

export const inbox = router({
  list: viewer
    .meta(rest("GET /inbox", "List what needs a person: alarms first, then the oldest"))
    .input(wire.ListInboxInput)
    .output(pageOf(wire.InboxItem))
    .query(({ ctx, input }) => listInbox(ctx, input)),

  count: viewer
    .output(z.object({ open: z.int(), alarms: z.int() }))
    .query(({ ctx }) => countOpenItems(ctx.app.db, projectsOf(ctx))),

  get: viewer
    .meta(rest("GET /inbox/{id}", "Read an item, with the deliveries of its alarm"))
    .input(wire.ItemInput)
    .output(wire.InboxItem)
    .query(({ ctx, input }) => getItem(ctx, input)),

  acknowledge: reviewer
    .meta(rest("POST /inbox/{id}/acknowledge", "Take an item, so that its alarm stops moving on"))
    .input(wire.ItemInput)
    .output(wire.InboxItem)
    .mutation(({ ctx, input }) => acknowledgeItem(ctx, input)),

  assign: reviewer
    .meta(rest("POST /inbox/{id}/assign", "Give an item to another person"))
    .input(wire.AssignInput)
    .output(wire.InboxItem)
    .mutation(({ ctx, input }) => assignItem(ctx, input)),

  snooze: reviewer
    .meta(rest("POST /inbox/{id}/snooze", "Put an item and its alarm off for a while"))
    .input(wire.SnoozeInput)
    .output(wire.InboxItem)
    .mutation(({ ctx, input }) => snoozeItem(ctx, input)),

  // It changes nothing, and is a mutation only to keep the token out of the address.
  readLink: publicProcedure
    .input(wire.LinkInput)
    .output(wire.LinkedAlarm)
    .mutation(({ ctx, input }) => readLink(ctx.app, input)),

  acknowledgeByLink: publicProcedure
    .input(wire.LinkInput)
    .output(wire.LinkedAlarm)
    .mutation(({ ctx, input }) => acknowledgeByLink(ctx.app, input)),
});
