import { z } from "zod";
import { Actor } from "@/server/protocol/actor";
import { CheckoutFacts, GitId, Step, UnreadReason } from "./evidence";
import { SignedCheck } from "./signature";

// A receipt is an in-toto statement in a DSSE envelope. Receipts that were issued must stay readable.

export const PAYLOAD_TYPE = "application/vnd.in-toto+json";
export const STATEMENT_TYPE = "https://in-toto.io/Statement/v1";
export const PREDICATE_TYPE = "urn:countersign:signed-work:v1";

export const Envelope = z
  .object({
    payloadType: z.literal(PAYLOAD_TYPE),
    payload: z.string().describe("The statement as JSON, in base64."),
    signatures: z.array(z.object({ keyid: z.string().optional(), sig: z.string() })).max(16),
  })
  .meta({ id: "Receipt" });
export type Envelope = z.infer<typeof Envelope>;

export const Statement = z.object({
  _type: z.literal(STATEMENT_TYPE),
  subject: z.array(z.object({ name: z.string(), digest: z.object({ gitTree: GitId }) })),
  predicateType: z.literal(PREDICATE_TYPE),
  predicate: z.object({
    run: z.object({
      id: z.string(),
      url: z.string(),
      project_id: z.string(),
      attempt: z.int(),
      /** The newest event of the run's hash chain. */
      head: z.object({ sequence: z.int(), hash: z.string() }),
    }),
    checkout: CheckoutFacts,
    base: GitId,
    result: GitId,
    files: z.array(Step),
    files_left_out: z.int(),
    unread: z.array(z.object({ path: z.string(), reason: UnreadReason })),
    plan: z.object({ revision: z.int(), digest: z.object({ sha256: z.string() }) }).nullable(),
    checks: z.array(SignedCheck),
    manual: z.array(z.string()),
    caveats: z.array(z.string()),
    collected_by: Actor.extend({ trusted: z.boolean() }),
    collected_at: z.string(),
    signed_by: z.array(Actor),
    signed_at: z.string(),
  }),
});
export type Statement = z.infer<typeof Statement>;
