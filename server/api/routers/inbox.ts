import { z } from "zod";
import { publicProcedure, reviewer, router, viewer } from "@/server/api/trpc";
import { pageOf } from "@/server/protocol/wire/common";
import {
  AssignInput,
  InboxItem,
  ItemInput,
  LinkedAlarm,
  LinkInput,
  ListInboxInput,
  SnoozeInput,
} from "@/server/protocol/wire/inbox";
import { acknowledgeByLink, readLink } from "@/server/services/inbox/alarm-link";
import { countInbox, getItem, listInbox } from "@/server/services/inbox/list-inbox";
import { acknowledgeItem, assignItem, snoozeItem } from "@/server/services/inbox/move-item";

export const inbox = router({
  list: viewer
    .meta({ rest: "GET /inbox", summary: "List what needs a person: alarms first, then the oldest" })
    .input(ListInboxInput)
    .output(pageOf(InboxItem))
    .query(({ ctx, input }) => listInbox(ctx, input)),

  count: viewer.output(z.object({ open: z.int(), alarms: z.int() })).query(({ ctx }) => countInbox(ctx)),

  get: viewer
    .meta({ rest: "GET /inbox/{id}", summary: "Read an item, with the deliveries of its alarm" })
    .input(ItemInput)
    .output(InboxItem)
    .query(({ ctx, input }) => getItem(ctx, input)),

  acknowledge: reviewer
    .meta({
      rest: "POST /inbox/{id}/acknowledge",
      summary: "Take an item, so that its alarm stops moving on",
    })
    .input(ItemInput)
    .output(InboxItem)
    .mutation(({ ctx, input }) => acknowledgeItem(ctx, input)),

  assign: reviewer
    .meta({ rest: "POST /inbox/{id}/assign", summary: "Give an item to another person" })
    .input(AssignInput)
    .output(InboxItem)
    .mutation(({ ctx, input }) => assignItem(ctx, input)),

  snooze: reviewer
    .meta({ rest: "POST /inbox/{id}/snooze", summary: "Put an item and its alarm off for a while" })
    .input(SnoozeInput)
    .output(InboxItem)
    .mutation(({ ctx, input }) => snoozeItem(ctx, input)),

  // It changes nothing, and is a mutation only to keep the token out of the address.
  readLink: publicProcedure
    .input(LinkInput)
    .output(LinkedAlarm)
    .mutation(({ ctx, input }) => readLink(ctx.app, input)),

  acknowledgeByLink: publicProcedure
    .input(LinkInput)
    .output(LinkedAlarm)
    .mutation(({ ctx, input }) => acknowledgeByLink(ctx.app, input)),
});
