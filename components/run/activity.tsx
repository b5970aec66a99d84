import { useInfiniteQuery } from "@tanstack/react-query";
import { PAGED, useTRPC } from "@/components/api/trpc";
import { ACTOR_ICONS } from "@/components/trace/looks";
import { Loaded, LoadMore } from "@/components/ui/states";
import { Time } from "@/components/ui/time";

/** The run's events, oldest first. */
export function Activity({ runId }: { runId: string }) {
  const events = useInfiniteQuery(
    useTRPC().runs.events.infiniteQueryOptions({ id: runId, limit: 200 }, PAGED),
  );
  return (
    <Loaded query={events}>
      {({ pages }) => (
        <div className="px-4 py-2 md:px-6">
          <ol className="divide-y">
            {pages
              .flatMap(({ items }) => items)
              .map(({ sequence, actor, summary, created_at }) => {
                const Icon = ACTOR_ICONS[actor.kind];
                return (
                  <li key={sequence} className="flex gap-3 py-1.5">
                    <span className="min-w-5 text-right font-mono text-muted text-xs leading-5">
                      {sequence}
                    </span>
                    <Icon
                      role="img"
                      aria-label={actor.kind}
                      className="mt-0.75 size-3.5 shrink-0 text-muted"
                    />
                    <span className="wrap-anywhere min-w-0 flex-1">
                      <strong>{actor.name}</strong> {summary}
                    </span>
                    <Time plain at={created_at} className="text-muted text-xs leading-5" />
                  </li>
                );
              })}
          </ol>
          <LoadMore query={events} />
        </div>
      )}
    </Loaded>
  );
}
