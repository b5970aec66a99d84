import { z } from "zod";
import { Label } from "@/server/protocol/fields";
import { ItemReason } from "@/server/protocol/run/records";
import { Id, PageInput, PersonRef } from "./common";

export const ListInboxInput = PageInput.extend({
  view: z.enum(["mine", "all", "done"]).default("all"),
  project_id: Id.optional(),
  search: Label.optional(),
});
export type ListInboxInput = z.infer<typeof ListInboxInput>;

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
  })
  .meta({ id: "InboxItem" });
export type InboxItem = z.infer<typeof InboxItem>;
