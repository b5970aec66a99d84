import { useQueries } from "@tanstack/react-query";
import { useThrottled } from "@/components/api/throttle";
import { trpcClient } from "@/components/api/trpc";
import { LIVE, treeKey } from "@/components/tree/live";
import type { EventView, RunView } from "@/server/features/runs/wire";
import { headline } from "@/server/protocol/text";

const PAGE = 25;

export type EventLine = Omit<EventView, "data" | "hash"> & { note: string | null };

/** An event's data may list a thousand children, so only its words are kept. */
function lineOf({ data, hash: _, ...event }: EventView): EventLine {
  const words = [data.reason, data.note].find((text) => typeof text === "string" && /\s/.test(text));
  return { ...event, note: typeof words === "string" ? headline(words, 200) : null };
}

/** The events around sequences `first` to `last`, by sequence. */
export function useEvents(run: RunView, first: number, last: number) {
  const from = useThrottled(Math.floor((first - 1) / PAGE), 100);
  const span = Math.floor((last - 1) / PAGE) - Math.floor((first - 1) / PAGE) + 1;
  const results = useQueries({
    queries: Array.from({ length: span }, (_, index) => ({
      ...LIVE,
      queryKey: treeKey(run, "events", from + index),
      async queryFn() {
        const cursor = String((from + index) * PAGE);
        return (await trpcClient.runs.events.query({ id: run.id, cursor, limit: PAGE })).items.map(lineOf);
      },
      // A full page never changes.
      staleTime: ({ state }: { state: { data?: EventLine[] } }) =>
        state.data?.length === PAGE ? ("static" as const) : 0,
    })),
  });
  const events = new Map(results.flatMap(({ data }) => data ?? []).map((event) => [event.sequence, event]));
  return { events, failed: results.find(({ error, data }) => error && !data) };
}
