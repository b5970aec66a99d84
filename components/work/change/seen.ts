import { useMemo } from "react";
import { useMe } from "@/components/shell/session";
import { draftKey, readStored, store, useStored } from "@/components/ui/draft-store";
import type { FileSummary } from "@/server/features/work/wire";
import { versionOf } from "./entries";

/** `stale`: the person saw another version of the file. */
export type SeenState = "seen" | "stale" | "unseen";

type Marks = [path: string, version: string][];

/** The files that this person has marked as seen, in this browser. */
export function useSeen(runId: string, traceId: string) {
  const key = draftKey(useMe().id, runId, `seen:${traceId}`);
  const marks = useStored<Marks>(key);
  const stateOf = useMemo(() => {
    const versions = new Map(marks);
    return (file: FileSummary): SeenState =>
      !versions.has(file.path) ? "unseen" : versions.get(file.path) === versionOf(file) ? "seen" : "stale";
  }, [marks]);
  const mark = useMemo(
    () => (file: FileSummary, seen: boolean) => {
      const others = (readStored<Marks>(key) ?? []).filter(([path]) => path !== file.path);
      store(key, seen ? [...others, [file.path, versionOf(file)]] : others);
    },
    [key],
  );
  return { stateOf, mark };
}
