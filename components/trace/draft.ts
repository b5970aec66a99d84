import { store, useStored } from "@/components/plan/draft-store";
import { draftKey } from "@/components/plan/reading";
import { useMe } from "@/components/shell/session";

/** Something that a person has written about a trace and not yet sent. */
export function useTraceDraft<Value>(runId: string, part: string) {
  const key = draftKey(useMe().id, runId, part);
  return [useStored<Value>(key), (value: Value | null) => store(key, value || null)] as const;
}
