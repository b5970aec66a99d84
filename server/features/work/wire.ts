import { z } from "zod";
import { RunView } from "@/server/features/runs/wire";
import { Actor } from "@/server/protocol/actor";
import { Id, Wait } from "@/server/protocol/fields";
import { TaskReport } from "@/server/protocol/trace/objects";
import { ValidationOutcome, ValidationResult } from "@/server/protocol/trace/records";
import { Evidence, FileChange, UnreadReason } from "@/server/protocol/work/evidence";
import { LineComment } from "@/server/protocol/work/place";
import { Attempt, Checklist, ItemWaiver, Work } from "@/server/protocol/work/records";
import { SignedCheck } from "@/server/protocol/work/signature";

export const Signature = z
  .object({
    rests_on: z.enum(["observed", "claimed"]).describe("On claims alone, it covers no code."),
    not_for_merge: z
      .string()
      .nullable()
      .describe("Why this signature on code covers nothing, where that is so."),
    attempt: z.int(),
    signers: z.array(Actor),
    created_at: z.string(),
    base: z.string().nullable(),
    result: z.string().nullable().describe("With `base`, the git trees whose difference was judged."),
    changed_by_checks: z.array(z.string()).describe("Files that changed after that tree was taken."),
    files: z.int().describe("How many changed files it covers."),
    files_left_out: z.int(),
    unread: z.array(z.object({ path: z.string(), reason: UnreadReason })),
    checks: z.array(SignedCheck),
    manual: z.array(z.string()).describe("What is left to a person."),
    waived: z
      .array(ItemWaiver.pick({ text: true, reason: true, by: true }))
      .describe("Items that a person waived."),
    set_aside: z
      .array(z.object({ text: z.string(), why: z.string() }))
      .describe("Items that a direction from the user outranked."),
  })
  .meta({ id: "Signature" });
export type Signature = z.infer<typeof Signature>;

export const WorkView = Work.omit({ directions: true, checklist: true, claim: true })
  .extend({
    id: z.string().describe("The run's."),
    run: RunView,
    attempt: z.int().describe("The one under way, or under judgement."),
    attempts_spent: z.int(),
    attempts_allowed: z.int(),
    checklist: Checklist.extend({ status: z.enum(["none", "writing", "frozen"]) }),
    contract: ValidationResult.shape.contract.unwrap().describe("All that the validator must answer."),
    claim: TaskReport.nullable().describe("A report that waits for its evidence."),
    validation: ValidationResult.nullable().describe("The verdict that stands on the last attempt."),
    needs_person: z.string().nullable().describe("Why, where the run waits for one."),
    signature: Signature.nullable(),
    may_revoke: z.boolean().describe("The caller may revoke the signature."),
    waivable_items: z.array(z.string()).describe("The items of `contract` that the caller may waive now."),
    allowed_verdicts: z
      .array(
        z.object({
          outcome: ValidationOutcome,
          label: z.string(),
          effect: z.string(),
          needs_reason: z.boolean(),
        }),
      )
      .describe("What a person may send as the root trace's validation now. Empty for agents."),
  })
  .meta({ id: "Work" });
export type WorkView = z.infer<typeof WorkView>;

export const EvidenceView = Attempt.pick({ attempt: true, collected_by: true, created_at: true }).extend({
  observed: Evidence,
  claimed: TaskReport.nullable().describe("The agent's report. Null where a rewind set it aside."),
  validations: z.array(ValidationResult).describe("The last one stands."),
});
export type EvidenceView = z.infer<typeof EvidenceView>;

export const GetWorkInput = z.strictObject({ id: Id, wait: Wait });

export const GetEvidenceInput = z.strictObject({
  id: Id,
  attempt: z.int(),
  trace_id: Id.optional().describe("A sub-agent's, for its own change."),
});
export type GetEvidenceInput = z.infer<typeof GetEvidenceInput>;

export const FileSummary = FileChange.omit({ diff: true }).extend({
  added: z.int(),
  removed: z.int(),
  lines: z.int().describe("Of its diff."),
  characters: z.int().describe("Of its diff."),
});
export type FileSummary = z.infer<typeof FileSummary>;

export const SentComment = LineComment.extend({ attempt: z.int(), by: Actor });
export type SentComment = z.infer<typeof SentComment>;

/** The evidence without its diffs. */
export const AttemptView = EvidenceView.extend({
  observed: Evidence.extend({ files: z.array(FileSummary) }),
  comments: z.array(SentComment).describe("On this attempt, and on those before it."),
});
export type AttemptView = z.infer<typeof AttemptView>;

/** A stretch of the attempt's files, by their places in its list. `end` is not in it. */
export const GetDiffsInput = GetEvidenceInput.extend({ start: z.int().min(0), end: z.int().min(0) });
export type GetDiffsInput = z.infer<typeof GetDiffsInput>;
