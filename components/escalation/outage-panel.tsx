import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { List, RefreshCw } from "lucide-react";
import Link from "next/link";
import { useState } from "react";
import { PAGED, useTRPC } from "@/components/api/trpc";
import { reveal } from "@/components/document/reveal";
import { useHasRole } from "@/components/shell/session";
import { Button, buttonStyle } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { Loaded, LoadMore } from "@/components/ui/states";
import { Time } from "@/components/ui/time";
import { toast } from "@/components/ui/toast";
import { AWAITED, type InboxItem } from "@/server/features/escalation/wire/inbox";
import { PLANNER } from "@/server/features/system/wire";
import type { OutageReason } from "@/server/protocol/run/records";
import { whatIsHeld } from "./sharing";

type OutageItem = InboxItem & { reason: OutageReason };

/** All that one outage holds can be tried again at once, but decided only one by one. */
export function OutagePanel({ item }: { item: OutageItem }) {
  const [listing, setListing] = useState(false);
  const { project_id } = item;
  const isBudget = item.reason === "daily_budget";
  const mayEnd = useHasRole(project_id, isBudget ? "admin" : "reviewer");
  const reviewer = item.reason === "planner_unavailable" ? PLANNER : null;
  const test = useMutation({
    ...useTRPC().system.testReviewers.mutationOptions(),
    // The panel goes when the runs move on, so the good news cannot be shown in it.
    onSuccess: ({ results }) =>
      results.some(({ ok }) => ok) &&
      toast.success("The model answers. The held runs are being tried again."),
  });
  return (
    <section aria-label="Outage" className="flex flex-col gap-2 rounded-md border bg-panel p-3">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
        <p className="min-w-56 flex-1">
          <strong className="font-medium">{whatIsHeld(item)}.</strong>{" "}
          <span className="text-muted">
            Each goes on by itself once {AWAITED[item.reason]}. A decision here is about this run alone.
          </span>
        </p>
        <div className="flex gap-1.5 max-md:w-full max-md:*:flex-auto">
          <Button icon={List} onClick={() => setListing(true)}>
            Show the runs
          </Button>
          {mayEnd && isBudget && (
            <Link href={`/settings?project=${project_id}&tab=bounds`} className={buttonStyle()}>
              Raise the budget
            </Link>
          )}
          {mayEnd && !isBudget && (
            <Button
              icon={RefreshCw}
              busy={test.isPending}
              onClick={() => test.mutate({ reviewer, project_id })}
            >
              Test and retry all
            </Button>
          )}
        </div>
      </div>
      <ErrorNotice error={test.error} />
      {test.data?.results.map(({ name, ok, detail }) => (
        <Notice
          key={name}
          role="status"
          tone={ok ? "success" : "warning"}
          title={ok ? "It answers." : "Still down."}
        >
          {detail}
        </Notice>
      ))}
      {listing && <HeldRuns item={item} onClose={() => setListing(false)} />}
    </section>
  );
}

function HeldRuns({ item, onClose }: { item: OutageItem; onClose: () => void }) {
  const query = useInfiniteQuery(
    useTRPC().inbox.list.infiniteQueryOptions({ project_id: item.project_id, outage: item.reason }, PAGED),
  );
  return (
    <Dialog
      title="Runs that are held"
      description="Open one to decide it without waiting for the model."
      onClose={onClose}
    >
      <Loaded query={query}>
        {({ pages }) => (
          <ul className="divide-y">
            {pages
              .flatMap(({ items }) => items)
              .map(({ id, run_id, run_title, opened_at }) => (
                <li key={id}>
                  <Link
                    href={`/runs/${run_id}`}
                    className="flex min-h-11 items-center gap-3 px-2 -outline-offset-2 hover:bg-hover md:min-h-8"
                  >
                    <span className="flex-1 truncate">{reveal(run_title)}</span>
                    <Time plain at={opened_at} className="text-muted text-xs" />
                  </Link>
                </li>
              ))}
          </ul>
        )}
      </Loaded>
      <LoadMore query={query} />
    </Dialog>
  );
}
