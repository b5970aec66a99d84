import { planDigest } from "@/server/protocol/digest";
import { LIMITS } from "@/server/protocol/limits";
import { byteSize, requireWithin } from "@/server/protocol/size";
import type { Plan } from "@/server/protocol/text";
import type { Attachment } from "./inputs";
import type { BodyRef, Draft } from "./records";

export function draftOf(plan: Plan, attachments: Attachment[], keep: (value: unknown) => BodyRef): Draft {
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
    body: keep(plan),
    attachments: attachments.map(({ name, content }) => ({
      name,
      bytes: byteSize(content),
      body: keep(content),
    })),
  };
}
