import { useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { useMe } from "@/components/shell/session";
import { draftKey, readStored, store } from "@/components/ui/draft-store";
import type { RunView } from "@/server/features/runs/wire";

function seenIn({ revision, version, rounds, decisions }: RunView) {
  return { revision, version, rounds: rounds.length, decisions: decisions.length };
}

export type Reading = ReturnType<typeof useReading>;

/**
 * What the person has seen of a run. A decision names this and never the live run, and it moves on only by
 * their own act.
 */
export function useReading(run: RunView) {
  const client = useQueryClient();
  const runKey = useTRPC().runs.get.queryKey({ id: run.id });
  const key = draftKey(useMe().id, run.id, "revision");
  const [seen, setSeen] = useState(() => {
    // A draft begun on an earlier revision resumes there, at a version that no decision can land on.
    const drafted = readStored<number>(key);
    return drafted && drafted < run.revision
      ? { ...seenIn(run), revision: drafted, version: -1 }
      : seenIn(run);
  });
  const see = (state: RunView) => {
    setSeen(seenIn(state));
    if (readStored(key) !== null) store(key, state.revision);
  };

  return {
    seen,
    behind: run.version > seen.version,
    catchUp: () => see(run),
    /** Takes in the answer to the person's own command. It counts as seen if it holds nobody else's change. */
    acted(result: RunView, alone: boolean) {
      client.setQueryData(runKey, (known) => (known && known.version > result.version ? known : result));
      if (alone) see(result);
    },
  };
}
