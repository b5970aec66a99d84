import { z } from "zod";
import { Actor, PersonRef } from "@/server/protocol/actor";
import { LIMITS } from "@/server/protocol/limits";
import { Count, Sha256, ShortText, Timestamp, Uuid } from "@/server/protocol/stored-fields";
import { ValidationOutcome } from "@/server/protocol/trace/records";
import { CheckCommand, CheckoutFacts, GitId } from "./evidence";

export const CheckCommands = z.array(CheckCommand).max(LIMITS.checks);

export const Base = CheckoutFacts.extend({ tree: GitId.describe("The working folder, before the work.") });
export type Base = z.infer<typeof Base>;

export const InheritedRuns = z.array(Uuid).max(LIMITS.inheritedRuns);

export const ChecklistItem = z.strictObject({
  kind: z.enum(["criterion", "constraint", "manual"]),
  text: z.string(),
  quote: z.string(),
});
export type ChecklistItem = z.infer<typeof ChecklistItem>;

export const ChecklistReply = z.strictObject({ items: z.array(ChecklistItem) });

export const Checklist = ChecklistReply.extend({
  dropped: Count.describe("Items that quoted nothing, or were beyond the limit."),
  fault: z.string().nullable().describe("Why no model wrote it. Only the standing items apply then."),
});
export type Checklist = z.infer<typeof Checklist>;

/** What the rules need to know of one submission of evidence. */
export const Submission = z.object({
  attempt: Count.describe("The root trace's."),
  evidence: Sha256,
  files: Count,
  files_left_out: Count,
  change: Sha256.describe("The digest of each file's path, mode, before and after."),
  patch: Sha256.describe("The digest of its diffs, without their line numbers."),
  terms: Sha256.describe("The digest of the change with its checks and waivers."),
  failed_checks: z.boolean(),
  unfinished: z.boolean().describe("The agent escalated, or said itself that it is not done."),
  inherits: z.boolean().describe("It holds an earlier run's work."),
  branch: ShortText.optional().describe("The one that was checked out."),
  person_signs: ShortText.optional().describe("Why the collector asks for a person's signature too."),
});
export type Submission = z.infer<typeof Submission>;

export const Attempt = Submission.extend({
  revision: Count,
  directions: Count.describe("How many there were by then."),
  collected_by: Actor,
  created_at: Timestamp,
  verdicts: z
    .array(z.object({ outcome: ValidationOutcome, by: Actor, body: Sha256, created_at: Timestamp }))
    .describe("The last one stands."),
});
export type Attempt = z.infer<typeof Attempt>;

export const WorkRefusal = z.object({ run_id: Uuid, by: Actor, created_at: Timestamp });
export type WorkRefusal = z.infer<typeof WorkRefusal>;

export const Waiver = z.object({
  command: CheckCommand,
  reason: z.string(),
  by: Actor,
  created_at: Timestamp,
});

/** A criterion is waived for the run. A constraint is waived as it was broken in the change that the person saw. */
export const ItemWaiver = Waiver.omit({ command: true }).extend({
  kind: z.enum(["criterion", "constraint"]),
  text: z.string(),
  attempt: Count,
  change: Sha256,
});
export type ItemWaiver = z.infer<typeof ItemWaiver>;

export const Direction = z.object({ key: ShortText, body: Sha256, bytes: Count, created_at: Timestamp });

/** What a run's head holds about its result. */
export const Work = z.object({
  base: Base.nullable(),
  checks: z.array(CheckCommand).describe("Each must pass, unless it is waived."),
  waivers: z.array(Waiver),
  item_waivers: z.array(ItemWaiver),
  revocations: z.array(z.object({ attempt: Count, by: Actor, created_at: Timestamp })),
  directions: z.array(Direction),
  /** With a ticket it is being written, and with a body it is frozen. */
  checklist: z.object({ revision: Count, ticket: Count.nullable(), body: Sha256.nullable() }).nullable(),
  /** A report that waits for the evidence to go with it. */
  claim: Sha256.nullable(),
  attempts: z.array(Attempt),
  repeats: Count.describe("How often failed work has come again unchanged, since the last attempt."),
  resumed_after: Count.describe("How many attempts there were when a person last resumed the run."),
  inherits: z.array(Uuid).describe("Earlier runs whose work the change holds."),
  other_owners: z
    .array(PersonRef)
    .describe("Besides the run's owner: those of the inherited runs, and people whose keys sent evidence."),
  carried: Count.describe(
    "Attempts that were spent on this work in the run before. They come off this run's.",
  ),
  refused: WorkRefusal.nullable().describe("A person has refused this work, so a person signs too."),
});
export type Work = z.infer<typeof Work>;
