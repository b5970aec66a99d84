import { useQueries } from "@tanstack/react-query";
import { useEffect, useMemo, useRef } from "react";
import { useThrottled } from "@/components/api/throttle";
import { useTRPC } from "@/components/api/trpc";
import type { TraceRow } from "@/server/features/traces/wire";
import { LIVE } from "./live";

export type Window = { parent: TraceRow; items: TraceRow[] };

/** Scrolling passes ten windows a second, and one that is kept must be fetched again anyway. */
const PRESENT = { gcTime: 2000 };
const PAST = { staleTime: "static" } as const;

/** Names `limit` children of one trace, from `offset`. */
export function windowName(parentId: string, offset: number): string {
  return `${parentId}+${offset}`;
}

/**
 * The named windows, now or at a sequence. While the sequence moves, `shown` keeps each window's last
 * answer and `fresh` has only those that are for `at`.
 */
export function useWindows(names: string[], limit: number, askedAt: number | undefined) {
  const trpc = useTRPC();
  // Dragging a scroll bar or the scrubber passes many windows that nobody will look at.
  const joined = useThrottled([...new Set(names)].join(), 60);
  const wanted = useMemo(() => joined.split(",").filter(Boolean), [joined]);
  const at = useThrottled(askedAt, 150);
  const results = useQueries({
    queries: wanted.map((name) => {
      const [id = "", offset] = name.split("+");
      const options = { ...LIVE, ...(at === undefined ? PRESENT : PAST) };
      return trpc.traces.children.queryOptions({ id, offset: Number(offset), limit, at }, options);
    }),
  });

  const held = useRef(new Map<string, Window>());
  const shown = new Map<string, Window>();
  wanted.forEach((name, index) => {
    const window = results[index]?.data ?? held.current.get(name);
    if (window) shown.set(name, window);
  });
  useEffect(() => {
    held.current = shown;
  });
  return {
    at,
    shown,
    fresh: results.flatMap(({ data }) => data ?? []),
    failed: results.find(({ error, data }) => error && !data),
  };
}
