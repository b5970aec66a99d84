import { type Query, useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { refresh } from "@/components/api/query-client";
import { useTRPC } from "@/components/api/trpc";
import type { RunView } from "@/server/protocol/wire/run-views";

const PAUSE_MS = 400;

/** What leaves the screen is soon forgotten, so memory follows the screen and not the run. */
export const LIVE = { staleTime: 0, gcTime: 15_000 } as const;

/** For reads by a run's id, which would otherwise be fetched again on every commit of a busy run. */
export function pacedKey(run: RunView, ...parts: unknown[]) {
  return [["tree"], {}, run.root_trace_id, ...parts];
}

/** Fetches what is on screen of the run's traces again as the run moves: one round at a time, with a pause. */
export function useLiveTraces({ id, sequence }: RunView) {
  const client = useQueryClient();
  const [fetched, setFetched] = useState(sequence);
  const busy = useRef(false);
  useEffect(() => {
    if (busy.current || fetched === sequence) return;
    busy.current = true;
    const ofRun = (query: Query) => query.queryHash.includes(`${id}_`) && !isLongList(query);
    void refresh(client, ofRun).then(() =>
      setTimeout(() => {
        busy.current = false;
        setFetched(sequence);
      }, PAUSE_MS),
    );
  }, [client, id, sequence, fetched]);
}

/** A list that was scrolled far would have to be fetched again page by page. */
function isLongList({ state }: Query): boolean {
  return ((state.data as { pages?: unknown[] } | undefined)?.pages?.length ?? 0) > 3;
}

export function useTrace(id: string | null) {
  return useQuery(useTRPC().traces.get.queryOptions({ id: id ?? "" }, { ...LIVE, enabled: id !== null }));
}

/** Follows a value at once, then at most every `ms`. */
export function useThrottled<Value>(value: Value, ms: number): Value {
  const [shown, setShown] = useState(value);
  const last = useRef(0);
  useEffect(() => {
    if (Object.is(value, shown)) return;
    const show = () => {
      last.current = performance.now();
      setShown(value);
    };
    const timer = setTimeout(show, last.current + ms - performance.now());
    return () => clearTimeout(timer);
  }, [value, shown, ms]);
  return shown;
}
