import { z } from "zod";
import { Id, Label } from "@/server/protocol/fields";

export const OfRun = z.strictObject({ id: Id.describe("The run's id.") });

export const CreateLinkInput = OfRun.extend({
  label: Label.nullish().describe("Who it is for, so that you know which to revoke."),
  expires_in_days: z.int().min(1).max(90).default(7),
});
export type CreateLinkInput = z.infer<typeof CreateLinkInput>;

export const RunLinkView = z.object({
  id: z.string(),
  label: z.string().nullable(),
  created_by: z.string(),
  created_at: z.string(),
  expires_at: z.string(),
});
export type RunLinkView = z.infer<typeof RunLinkView>;

export const HeldLink = z.strictObject({ token: z.string().max(200) });
