import { useInfiniteQuery } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import Link from "next/link";
import { useState } from "react";
import { PAGED, useTRPC } from "@/components/api/trpc";
import { runLook } from "@/components/run/looks";
import { Status } from "@/components/ui/badge";
import { Dialog } from "@/components/ui/dialog";
import { EmptyState, Loaded, LoadMore } from "@/components/ui/states";
import { Segmented } from "@/components/ui/tabs";
import { Time } from "@/components/ui/time";
import type { Figure } from "@/server/features/insights/wire/counts";
import { CLOSED, useView } from "./view";
import { authorName, figureName, reviewerName } from "./words";

export function RunsDialog({ figure }: { figure: Figure }) {
  const { view, setView, opened } = useView();
  const [shown, setShown] = useState<"figure" | "sample">("figure");
  const input = { ...opened, figure: (shown === "sample" && view.sample) || figure };
  const query = useInfiniteQuery(
    useTRPC().insights.runs.infiniteQueryOptions(input, { ...PAGED, gcTime: 0 }),
  );
  const scope = [
    `Runs started ${[opened.from && `from ${opened.from}`, opened.to && `to ${opened.to}`].filter(Boolean).join(" ") || "at any time"}`,
    opened.author !== undefined && authorName(opened.author),
    opened.reviewer !== undefined && reviewerName(opened.reviewer),
  ];
  return (
    <Dialog
      title={figureName(figure)}
      description={scope.filter(Boolean).join(" · ")}
      className="md:max-w-3xl"
      onClose={() => setView(CLOSED)}
    >
      {view.sample && (
        <Segmented
          label="Runs to show"
          className="self-start"
          options={{ figure: "Counted", sample: "The whole sample" }}
          value={shown}
          onChange={setShown}
        />
      )}
      <Loaded query={query}>
        {({ pages }) =>
          pages[0]?.items.length === 0 ? (
            <EmptyState icon={SearchX} title="No run adds to this figure" />
          ) : (
            <div>
              <ul aria-label="Runs" className="divide-y overflow-hidden rounded-lg border">
                {pages
                  .flatMap(({ items }) => items)
                  .map((run) => (
                    <li key={run.id}>
                      <Link
                        href={`/runs/${run.id}`}
                        prefetch={false}
                        className="grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-4 px-3 py-1.5 -outline-offset-2 hover:bg-hover md:grid-cols-[minmax(0,1fr)_9rem_6rem]"
                      >
                        <span className="truncate font-medium max-md:col-span-2">{run.title}</span>
                        <Status {...runLook(run)} />
                        <Time plain at={run.created_at} className="text-right text-muted text-xs" />
                      </Link>
                    </li>
                  ))}
              </ul>
              <LoadMore query={query} />
            </div>
          )
        }
      </Loaded>
    </Dialog>
  );
}
