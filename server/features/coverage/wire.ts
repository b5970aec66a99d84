import { z } from "zod";
import { Actor } from "@/server/protocol/actor";
import { Id } from "@/server/protocol/fields";
import { LIMITS } from "@/server/protocol/limits";
import { CheckoutFacts, FileVersion, Path, Step } from "@/server/protocol/work/evidence";
import { SignedCheck } from "@/server/protocol/work/signature";
import { Standing } from "@/server/protocol/work/standing";

export const ProjectInput = z.strictObject({
  project_id: Id.nullish().describe("For people in several projects. A key has its own."),
});

const Versions = z
  .array(
    z.strictObject({ path: Path, version: FileVersion.nullable().describe("Null where there is no file.") }),
  )
  .max(LIMITS.searchedVersions)
  .default([]);

export const SearchInput = ProjectInput.extend({
  results: Versions.describe(
    "Finds the attempts that led to these, one after another, back to any of `bases`.",
  ),
  bases: Versions,
  onward: z
    .boolean()
    .default(false)
    .describe("Also finds those that went on from `bases`, and did not lead to one."),
  refusals: z
    .boolean()
    .default(false)
    .describe("Also finds the newest that a person refused at the paths of `results`."),
});
export type SearchInput = z.infer<typeof SearchInput>;

export const FoundAttempt = z
  .object({
    run_id: z.string(),
    attempt: z.int(),
    url: z.string(),
    created_at: z.string().describe("When its evidence came."),
    decided_at: z.string().describe("When it got its standing."),
    standing: Standing,
    reason: z.string().nullable().describe("Why it covers nothing."),
    signers: z.array(Actor),
    caveats: z.array(z.string()).describe("Phrases that follow “signed”, such as “with no checks”."),
    checkout: CheckoutFacts,
    checks: z.array(SignedCheck),
    files: z.array(Step),
  })
  .meta({ id: "FoundAttempt" });
export type FoundAttempt = z.infer<typeof FoundAttempt>;

export const SearchResult = z.object({
  items: z.array(FoundAttempt).describe("Newest first."),
  complete: z.boolean().describe("False where there are more than a search gives."),
});
export type SearchResult = z.infer<typeof SearchResult>;

export const PublicKey = z.object({
  keyid: z.string().describe("The SHA-256 of the key in DER."),
  public_key: z.string().describe("Ed25519, in PEM."),
});
export type PublicKey = z.infer<typeof PublicKey>;
