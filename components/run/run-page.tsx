"use client";

import { useQuery } from "@tanstack/react-query";
import { ArrowLeft } from "lucide-react";
import Link from "next/link";
import { useParams, useRouter } from "next/navigation";
import { useTRPC } from "@/components/api/trpc";
import { announceDecision } from "@/components/plan/announce";
import { Workbench } from "@/components/plan/workbench";
import { useCommands } from "@/components/shell/commands";
import { PageTitle } from "@/components/shell/page-title";
import { withTreeTabs } from "@/components/tree/tree-tabs";
import { buttonStyle } from "@/components/ui/button";
import { RunActions } from "./run-actions";
import { RunHeader } from "./run-header";
import { Stages } from "./stages";

export function RunPage() {
  const { id } = useParams<{ id: string }>();
  const router = useRouter();
  const title = useQuery(useTRPC().runs.get.queryOptions({ id })).data?.title;
  useCommands("Lists", [{ label: "Back to the runs", keys: "Escape", run: () => router.push("/runs") }]);
  return (
    <>
      <PageTitle>{title ?? "Run"}</PageTitle>
      <Workbench
        runId={id}
        tabs={withTreeTabs}
        onDecided={(result) => announceDecision(result)}
        header={(run) => (
          <>
            <div className="flex min-h-10 shrink-0 items-center gap-3 border-b px-2 md:px-4">
              <Link href="/runs" className={buttonStyle({ variant: "ghost", className: "h-7 px-2" })}>
                <ArrowLeft aria-hidden className="size-3.5" /> Runs
              </Link>
              <Stages run={run} />
              <RunActions run={run} />
            </div>
            <RunHeader run={run} />
          </>
        )}
      />
    </>
  );
}
