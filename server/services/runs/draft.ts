import { planDigest } from "@/server/protocol/digest";
import { LIMITS } from "@/server/protocol/limits";
import type { Draft } from "@/server/protocol/run/events";
import type { Submission } from "@/server/protocol/run/submit-plan";
import type { Plan } from "@/server/protocol/text";
import type { Attachment, SubmitPlanInput } from "@/server/protocol/wire/run-inputs";
import { byteSize, requireWithin } from "@/server/services/size";
import type { NewBodies } from "@/server/store/bodies";

export function draftOf(plan: Plan, attachments: Attachment[], bodies: NewBodies): Draft {
  const bytes = byteSize(plan);
  const total = attachments.reduce((sum, { content }) => sum + byteSize(content), bytes);
  requireWithin(
    total,
    LIMITS.planBytes,
    attachments.length > 0 ? "The plan with its attachments" : "The plan",
    ["plan"],
  );
  return {
    digest: planDigest(plan),
    format: typeof plan === "string" ? "text" : "json",
    bytes,
    body: bodies.put(plan),
    attachments: attachments.map(({ name, content }) => ({
      name,
      bytes: byteSize(content),
      body: bodies.put(content),
    })),
  };
}

export function submissionOf(input: Omit<SubmitPlanInput, "id">, bodies: NewBodies): Submission {
  return { draft: draftOf(input.plan, input.attachments ?? [], bodies), rebuttals: input.rebuttals ?? [] };
}
