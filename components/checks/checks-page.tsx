"use client";

import { useQuery, useQueryClient } from "@tanstack/react-query";
import { EyeOff } from "lucide-react";
import Link from "next/link";
import { parseAsString, useQueryState } from "nuqs";
import { useEffect } from "react";
import { useTRPC } from "@/components/api/trpc";
import { useCommands } from "@/components/shell/commands";
import { PageTitle } from "@/components/shell/page-title";
import { Button, buttonStyle } from "@/components/ui/button";
import { EmptyState, Loaded } from "@/components/ui/states";
import { MOST_COUNTED } from "@/server/protocol/paging";
import { Check } from "./check";
import { waitingText } from "./waiting-text";

/** One check at a time: in a list of titles, a person would pick the ones that look interesting. */
export function ChecksPage() {
  const trpc = useTRPC();
  const client = useQueryClient();
  const [id, setId] = useQueryState("id", parseAsString);
  const list = useQuery(
    trpc.insights.checks.queryOptions({ limit: MOST_COUNTED }, { staleTime: 0, gcTime: 0 }),
  );
  const open = list.data?.items ?? [];
  const next = open.find((check) => id === null || check.id < id) ?? open.find((check) => check.id !== id);
  useEffect(() => {
    if (id === null && next) void setId(next.id);
  }, [id, next, setId]);
  const goOn = () => void setId(next?.id ?? null, { history: "push" });
  const isOpen = open.some((check) => check.id === id);
  useCommands("Spot check", [
    id !== null && (!isOpen || next) && { label: "Next spot check", keys: "j", run: goOn },
  ]);

  async function answered() {
    client.setQueryData(
      trpc.insights.checks.queryKey({ limit: MOST_COUNTED }),
      (page) => page && { ...page, items: page.items.filter((check) => check.id !== id) },
    );
    await client.invalidateQueries(trpc.insights.countChecks.queryFilter());
  }

  const insights = (
    <Link href="/insights" className={buttonStyle()}>
      See the agreement
    </Link>
  );
  return (
    <>
      <PageTitle>Spot checks</PageTitle>
      <div className="flex min-h-12 items-center gap-3 border-b px-4 py-2 md:px-6">
        <h1 className="font-medium text-base">Spot checks</h1>
        {open.length > 0 && <span className="text-muted tabular-nums">{waitingText(open.length)}</span>}
        {id !== null && (!isOpen || next) && (
          <Button keys="j" variant={isOpen ? "secondary" : "primary"} className="ml-auto" onClick={goOn}>
            {isOpen ? "Skip" : next ? "Next" : "Done"}
          </Button>
        )}
      </div>
      {id !== null ? (
        <Check key={id} id={id} onAnswered={answered} />
      ) : (
        <Loaded query={list}>
          {() =>
            !next && (
              <EmptyState icon={EyeOff} title="No spot checks wait" action={insights}>
                A share of the reviewer's verdicts comes here with the verdict hidden, to measure how often a
                person agrees.
              </EmptyState>
            )
          }
        </Loaded>
      )}
    </>
  );
}
