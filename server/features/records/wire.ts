import { z } from "zod";
import { PersonRef } from "@/server/protocol/actor";
import { Id, Text } from "@/server/protocol/fields";

export const PurgeInput = z.strictObject({
  id: Id,
  reason: Text.max(1000).describe("It is kept, so leave out whatever the purge is to remove."),
});

export const TombstoneView = z.object({
  run_id: z.string(),
  project_id: z.string(),
  purged_at: z.string(),
  purged_by: PersonRef,
  reason: z.string(),
});
