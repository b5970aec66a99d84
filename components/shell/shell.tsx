"use client";

import { useQuery } from "@tanstack/react-query";
import { type ReactNode, Suspense } from "react";
import { isSignedOut } from "@/components/api/errors";
import { useTRPC } from "@/components/api/trpc";
import { ErrorState, Loading } from "@/components/ui/states";
import { useCommandKeys } from "./commands";
import { MeContext } from "./session";
import { TopBar } from "./top-bar";

/** Pages fill a flex column below the top bar, and scroll inside it. */
export function Shell({ children }: { children: ReactNode }) {
  const me = useQuery(useTRPC().session.me.queryOptions());
  useCommandKeys();

  if (!me.data)
    return (
      <main className="flex h-dvh flex-col">
        <title>Countersign</title>
        <div className="h-12 border-b bg-panel md:h-11" />
        {me.error && !isSignedOut(me.error) ? (
          <ErrorState error={me.error} retry={me.refetch} />
        ) : (
          <Loading />
        )}
      </main>
    );
  return (
    <MeContext value={me.data}>
      <div className="relative flex h-dvh flex-col overflow-hidden">
        <TopBar />
        <main id="main" className="flex min-h-0 flex-1 flex-col">
          <Suspense fallback={<Loading />}>{children}</Suspense>
        </main>
      </div>
    </MeContext>
  );
}
