"use client";

import { useQuery } from "@tanstack/react-query";
import { ArrowLeft } from "lucide-react";
import Link from "next/link";
import { useParams, useRouter } from "next/navigation";
import { isSharedPage } from "@/components/api/shared-link";
import { useTRPC } from "@/components/api/trpc";
import { RunItemHeader } from "@/components/escalation/item-header";
import { announceDecision } from "@/components/plan/announce";
import { Workbench } from "@/components/plan/workbench";
import { useCommands } from "@/components/shell/commands";
import { PageTitle } from "@/components/shell/page-title";
import { buttonStyle } from "@/components/ui/button";
import { RunActions } from "./run-actions";
import { RunHeader } from "./run-header";
import { Stages } from "./stages";

export function RunPage() {
  const { id } = useParams<{ id: string }>();
  const router = useRouter();
  const title = useQuery(useTRPC().runs.get.queryOptions({ id })).data?.title;
  const hasList = !isSharedPage();
  useCommands("Lists", [
    hasList && { label: "Back to the runs", keys: "Escape", run: () => router.push("/runs") },
  ]);
  return (
    <>
      <PageTitle>{title ?? "Run"}</PageTitle>
      <Workbench
        runId={id}
        onDecided={(result) => announceDecision(result)}
        header={(run) => (
          <>
            <div className="flex min-h-10 shrink-0 items-center gap-3 border-b px-2 md:px-4">
              {hasList && (
                <Link href="/runs" className={buttonStyle({ variant: "ghost", className: "h-7 px-2" })}>
                  <ArrowLeft aria-hidden className="size-3.5" /> Runs
                </Link>
              )}
              <Stages run={run} />
              <RunActions run={run} />
            </div>
            <RunHeader run={run}>{(run.attention || run.stall) && <RunItemHeader run={run} />}</RunHeader>
          </>
        )}
      />
    </>
  );
}
