import { z } from "zod";
import { PersonRef } from "@/server/protocol/actor";
import { Id, Label } from "@/server/protocol/fields";
import { PageInput } from "@/server/protocol/paging";
import { ItemReason, OutageReason } from "@/server/protocol/run/records";

/** What ends an outage, to follow "once". */
export const AWAITED: Record<OutageReason, string> = {
  reviewer_unavailable: "a reviewer answers",
  planner_unavailable: "the built-in agents' model answers",
  daily_budget: "the budget is raised, or the day ends in UTC",
};

export const ListInboxInput = PageInput.extend({
  view: z.enum(["mine", "all", "done"]).default("all"),
  project_id: Id.optional(),
  run_id: Id.optional(),
  search: Label.optional().describe("Words from the run's title or plan."),
  outage: OutageReason.optional().describe(
    "List the runs that this outage holds, which otherwise share a row.",
  ),
});
export type ListInboxInput = z.infer<typeof ListInboxInput>;

export const LONGEST_SNOOZE_MINUTES = 7 * 24 * 60;
export const ItemInput = z.strictObject({ id: Id });
export const AssignInput = ItemInput.extend({ to: Label.describe("A person's id or email address.") });
export const SnoozeInput = ItemInput.extend({
  minutes: z.int().min(0).max(LONGEST_SNOOZE_MINUTES).describe("0 ends a snooze."),
});

/** Why an alarm goes out. */
export const Occasion = z.enum(["raised", "passed_on", "assigned", "reminder"]);
export type Occasion = z.infer<typeof Occasion>;

export const Delivery = z
  .object({
    id: z.string(),
    occasion: Occasion,
    channel: z.string(),
    recipient: z.string().nullable(),
    state: z.enum(["sending", "retrying", "delivered", "failed", "cancelled"]),
    attempts: z.int(),
    detail: z.string().nullable(),
    created_at: z.string(),
    next_attempt_at: z.string().nullable(),
  })
  .meta({ id: "Delivery" });
export type Delivery = z.infer<typeof Delivery>;

export const InboxItem = z
  .object({
    id: z.string(),
    project_id: z.string(),
    run_id: z.string(),
    trace_id: z.string().nullable(),
    run_title: z.string(),
    reason: ItemReason,
    detail: z.string().describe("Why it is here, in a sentence."),
    alarm: z.boolean(),
    owner: PersonRef.nullable(),
    deadline: z.string(),
    opened_at: z.string(),
    closed_at: z.string().nullable(),
    closed_by: z.string().nullable(),
    acknowledged_at: z.string().nullable(),
    acknowledged_by: z.string().nullable(),
    snoozed_until: z.string().nullable(),
    shared_by: z
      .int()
      .describe("How many open items share this one's alarm, itself included; at most 1,000."),
    deliveries: z.array(Delivery).describe("The newest 20, newest first."),
  })
  .meta({ id: "InboxItem" });
export type InboxItem = z.infer<typeof InboxItem>;

export const LinkInput = z.strictObject({ token: z.string().max(1000) });

/** All that the holder of an alarm's link may learn. */
export const LinkedAlarm = z.object({
  reason: ItemReason,
  path: z.string().describe("The item's page, behind sign-in."),
  recipient: z.string(),
  closed: z.boolean(),
  acknowledged_by: z.string().nullable(),
});
export type LinkedAlarm = z.infer<typeof LinkedAlarm>;

/** The address names the run too, so that it still opens once the item has left the list. */
export function itemPath(item: Pick<InboxItem, "id" | "run_id">): string {
  return `/?${new URLSearchParams({ item: item.id, run: item.run_id })}`;
}
