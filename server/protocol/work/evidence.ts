import { z } from "zod";
import { LIMITS } from "@/server/protocol/limits";
import { Count, ShortText } from "@/server/protocol/stored-fields";

// What the command or a hook observes in a checkout. No model writes any of it.

export const GitId = z.string().regex(/^(?:[0-9a-f]{40}|[0-9a-f]{64})$/, "must be a full git object id");

/** From the checkout's root. A name that is not UTF-8, or starts with a quotation mark, is quoted as git does. */
export const Path = z.string().min(1).max(20_000);

export const CheckCommand = z.string().min(1).max(LIMITS.commandCharacters);

export const CheckoutFacts = z
  .strictObject({
    repository: ShortText.min(1).describe("The remote's address without credentials, else the folder."),
    branch: ShortText.nullable(),
    commit: GitId.nullable().describe("Null before the first commit."),
  })
  .meta({ id: "Checkout" });
export type CheckoutFacts = z.infer<typeof CheckoutFacts>;

export const FileVersion = z.strictObject({
  mode: z.enum(["100644", "100755", "120000", "160000"]),
  id: GitId,
});
export type FileVersion = z.infer<typeof FileVersion>;

/** `secret`: a `.env` or key file. `ignored`: the base's rules ignored it. */
export const UnreadReason = z.enum([
  "binary",
  "lock",
  "generated",
  "secret",
  "ignored",
  "submodule",
  "too_large",
]);
export type UnreadReason = z.infer<typeof UnreadReason>;

export const FileChange = z
  .strictObject({
    path: Path,
    renamed_from: Path.nullable(),
    before: FileVersion.nullable().describe("Null for a new file. With a rename, it is the old path's."),
    after: FileVersion.nullable().describe("Null for a deleted file."),
    bytes: z.int().min(0).describe("The size after the change, or of a deleted file before it."),
    diff: z.string().describe("Unified hunks, with no file header. Empty for a file that is unread."),
    unread: UnreadReason.nullable(),
    inherited: z.boolean().describe("An earlier run changed it, and no signature covers that."),
  })
  .meta({ id: "FileChange" });
export type FileChange = z.infer<typeof FileChange>;

/** The change at one path. A rename is two of these: a deletion and a new file. */
export const Step = z
  .object({ path: Path, before: FileVersion.nullable(), after: FileVersion.nullable() })
  .meta({ id: "Step" });
export type Step = z.infer<typeof Step>;

export const CheckResult = z
  .strictObject({
    command: CheckCommand,
    outcome: z.enum(["passed", "failed", "timed_out", "not_started"]),
    exit_code: z.int().nullable(),
    duration_ms: Count,
    output: z
      .string()
      .max(LIMITS.outputCharacters)
      .describe("Its start and end, with a line for what is left out; or why it could not start."),
    changed_files: z.array(Path).max(LIMITS.signs),
  })
  .refine(({ outcome, exit_code }) => (outcome === "passed") === (exit_code === 0), {
    message: "`passed` goes with exit code 0, and nothing else does",
  })
  .meta({ id: "CheckResult" });
export type CheckResult = z.infer<typeof CheckResult>;

/** Something for the validator and for people to look at. It proves nothing by itself. */
export const Sign = z
  .strictObject({
    kind: z.enum([
      "test_deleted",
      "test_skipped",
      "assertions_removed",
      "check_changed",
      "written_by_check",
      "hidden_change",
      "shared_edit",
      "unfinished_merge",
      "other_run",
      "left_out",
    ]),
    path: Path.nullable(),
    detail: ShortText.describe("One sentence, which follows the path."),
  })
  .meta({ id: "Sign" });
export type Sign = z.infer<typeof Sign>;

export const Evidence = z
  .strictObject({
    base: GitId.describe("The tree of the working folder as it would be without the agent's work."),
    result: GitId.describe("The tree of the working folder."),
    files: z.array(FileChange).max(LIMITS.changedFiles),
    files_left_out: Count.describe("Changed files beyond the limit. No signature covers them."),
    checks: z.array(CheckResult).max(LIMITS.checks),
    signs: z.array(Sign).max(LIMITS.signs),
  })
  .meta({ id: "Evidence" });
export type Evidence = z.infer<typeof Evidence>;
