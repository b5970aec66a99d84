import { planDigest } from "@/server/protocol/digest";
import type { Plan } from "@/server/protocol/text";

type Revisions = { approved_revision: number | null; revisions?: { revision: number; digest: string }[] };

/** Whether this very text, however its file was saved, is the run's approved revision. */
export function isApprovedText({ approved_revision, revisions }: Revisions, plan: Plan): boolean {
  return revisions?.find(({ revision }) => revision === approved_revision)?.digest === planDigest(plan);
}
