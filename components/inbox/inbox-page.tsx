"use client";

import { useQuery } from "@tanstack/react-query";
import { CheckCheck, Inbox, SearchX } from "lucide-react";
import Link from "next/link";
import { useEffect, useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { SpotChecksEntry } from "@/components/checks/inbox-entry";
import { useCommands } from "@/components/shell/commands";
import { PageTitle } from "@/components/shell/page-title";
import { Arrivals } from "@/components/ui/arrivals";
import { buttonStyle } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { useIsPhone } from "@/components/ui/layout";
import { SearchBox } from "@/components/ui/search-box";
import { EmptyState, Loaded, LoadMore } from "@/components/ui/states";
import { Segmented } from "@/components/ui/tabs";
import type { InboxItem, ListInboxInput } from "@/server/features/escalation/wire/inbox";
import { plural } from "@/server/protocol/text";
import { FirstPlan } from "./first-plan";
import { InboxRow } from "./inbox-row";
import { ItemDetail } from "./item-detail";
import { useInbox } from "./use-inbox";

const VIEWS = { mine: "Mine", all: "All", done: "Done" };

function focusRow(item: InboxItem | undefined) {
  if (item) document.querySelector<HTMLElement>(`[data-item="${CSS.escape(item.id)}"]`)?.focus();
}

function focusDetail() {
  document.querySelector<HTMLElement>("[role=tabpanel]:not([hidden])")?.focus();
}

export function InboxPage() {
  const inbox = useInbox();
  const { rows, runId, selected } = inbox;
  const phone = useIsPhone();
  // The dialog holds the focus until it has closed, so the next row takes it in an effect.
  const [movedTo, setMovedTo] = useState<{ item?: InboxItem }>();
  useEffect(() => focusRow(movedTo?.item), [movedTo]);
  const bare = inbox.query.isSuccess && rows.length === 0 && !runId;
  const anyRun = useQuery(useTRPC().runs.list.queryOptions({ limit: 1 }, { enabled: bare }));
  useCommands("Lists", [
    { label: "Next item", keys: "j", repeats: true, run: () => focusRow(inbox.step(1)) },
    { label: "Previous item", keys: "k", repeats: true, run: () => focusRow(inbox.step(-1)) },
    !!runId && { label: "Read the item", keys: "Enter", run: focusDetail },
  ]);
  const title = <PageTitle>Inbox</PageTitle>;
  if (bare && anyRun.data?.items.length === 0)
    return (
      <>
        {title}
        <FirstPlan />
      </>
    );

  const alarms = inbox.waiting.filter(({ alarm, closed_at }) => alarm && !closed_at).length;
  const empty = <NoItems view={inbox.view} search={inbox.search} />;
  return (
    <div className="flex min-h-0 flex-1">
      {title}
      <section
        aria-label="Inbox"
        className={cn("flex w-full shrink-0 flex-col md:w-72 md:border-r xl:w-88", runId && "max-md:hidden")}
      >
        {!runId && <h1 className="sr-only">Inbox</h1>}
        <div className="flex gap-2 border-b p-2">
          <Segmented label="Items to show" options={VIEWS} value={inbox.view} onChange={inbox.setView} />
          <SearchBox
            label="Search the inbox"
            value={inbox.search}
            onChange={inbox.setSearch}
            className="flex-1"
          />
        </div>
        <div className="relative flex-1 overflow-y-auto">
          <Arrivals
            count={inbox.waiting.length}
            note={alarms > 0 ? plural(alarms, "alarm") : undefined}
            onShow={inbox.release}
          />
          <Loaded query={inbox.query}>
            {() => (
              <ul aria-label="Items">
                {rows.map((item, index) => (
                  <InboxRow
                    key={item.id}
                    item={item}
                    previous={rows[index - 1]}
                    selected={item === selected}
                    folded={!inbox.search.trim()}
                    onOpen={(byKey) => {
                      if (item !== selected) inbox.select(item, "push");
                      else if (byKey) focusDetail();
                    }}
                  />
                ))}
              </ul>
            )}
          </Loaded>
          {bare && phone && empty}
          <LoadMore query={inbox.query} />
        </div>
        <SpotChecksEntry />
      </section>
      <div className={cn("flex min-w-0 flex-1 flex-col", !runId && "max-md:hidden")}>
        {runId && (
          <ItemDetail
            runId={runId}
            itemId={inbox.itemId}
            item={selected}
            onBack={() => (phone ? inbox.select(undefined, "push") : focusRow(selected))}
            onDone={() => setMovedTo({ item: inbox.moveOn() })}
          />
        )}
        {bare && !phone && empty}
      </div>
    </div>
  );
}

function NoItems({ view, search }: { view: ListInboxInput["view"]; search: string }) {
  const runs = (label: string) => (
    <Link href={search ? `/runs?${new URLSearchParams({ q: search })}` : "/runs"} className={buttonStyle()}>
      {label}
    </Link>
  );
  if (search)
    return (
      <EmptyState icon={SearchX} title="No item matches" action={runs("Search all runs")}>
        Nothing under {VIEWS[view]} mentions “{search}”.
      </EmptyState>
    );
  if (view === "done")
    return (
      <EmptyState icon={Inbox} title="Nothing done yet">
        Items move here once they are dealt with.
      </EmptyState>
    );
  return (
    <EmptyState
      icon={CheckCheck}
      title={view === "mine" ? "Nothing is assigned to you" : "Nothing needs a person"}
      action={runs("See the runs")}
    >
      {view === "mine"
        ? "Other people's items are under All."
        : "When a plan needs a decision, it appears here at once."}
    </EmptyState>
  );
}
