import { z } from "zod";
import { PersonRef } from "@/server/protocol/actor";
import { Id, Text } from "@/server/protocol/fields";
import { Progress } from "@/server/protocol/run/progress";

export const PurgeInput = z.strictObject({
  id: Id,
  reason: Text.max(1000).describe("It is kept, so leave out whatever the purge is to remove."),
});

export const Copies = z
  .array(z.object({ id: z.string(), title: z.string(), progress: Progress }))
  .describe(
    "The project's runs that repeated its verdicts, inherited its work or were imported from it; the first 100. " +
      "They keep what they hold until they are purged too.",
  );
export type Copies = z.infer<typeof Copies>;

export const TombstoneView = z.object({
  run_id: z.string(),
  project_id: z.string(),
  purged_at: z.string(),
  purged_by: PersonRef,
  reason: z.string(),
  copies: Copies,
});
