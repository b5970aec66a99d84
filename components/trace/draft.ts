import { useMe } from "@/components/shell/session";
import { draftKey, store, useStored } from "@/components/ui/draft-store";

/** Something that a person has written about a trace and not yet sent. */
export function useTraceDraft<Value>(runId: string, part: string) {
  const key = draftKey(useMe().id, runId, part);
  return [useStored<Value>(key), (value: Value | null) => store(key, value || null)] as const;
}
