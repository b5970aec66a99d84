"use client";

import { useQuery, useQueryClient } from "@tanstack/react-query";
import { Eye, Unlink, WifiOff } from "lucide-react";
import { Suspense, useEffect, useRef } from "react";
import { useEventListener } from "usehooks-ts";
import { requestErrorOf } from "@/components/api/errors";
import { refresh } from "@/components/api/query-client";
import { sharedToken } from "@/components/api/shared-link";
import { trpcClient } from "@/components/api/trpc";
import { RunPage } from "@/components/run/run-page";
import { useCommandKeys } from "@/components/shell/commands";
import { type Me, MeContext } from "@/components/shell/session";
import { Badge } from "@/components/ui/badge";
import { Logo } from "@/components/ui/logo";
import { EmptyState, ErrorState, Loading } from "@/components/ui/states";
import { Time } from "@/components/ui/time";

/** In no project, so the page offers no control. */
const GUEST: Me = { id: "guest", name: "Guest", email: "", has_password: false, projects: [] };
const LINK_KEY = [["links", "open"]];
const POLL_MS = 1000;

const isDead = (error: unknown) => requestErrorOf(error)?.code === "not_found";

/** Asks whether the link still works, and reads everything again when the run has moved. */
function useLink() {
  const client = useQueryClient();
  const link = useQuery({
    queryKey: LINK_KEY,
    queryFn: () => trpcClient.links.open.mutate({ token: sharedToken() }),
    refetchInterval: ({ state }) => !isDead(state.error) && POLL_MS,
  });
  // A new link to the same run differs only in its fragment, so the browser loads nothing.
  useEventListener("hashchange", () => link.refetch());

  const sequence = link.data?.sequence;
  const shown = useRef(sequence);
  useEffect(() => {
    if (shown.current !== undefined) void refresh(client, ({ queryKey }) => queryKey !== LINK_KEY);
    shown.current = sequence;
  }, [client, sequence]);
  return link;
}

export function SharedRun() {
  const link = useLink();
  const open = isDead(link.error) ? undefined : link.data;
  useCommandKeys();
  return (
    <div className="relative flex h-dvh flex-col overflow-hidden">
      <header className="flex h-11 shrink-0 items-center gap-2 border-b bg-panel px-4">
        <Logo className="size-5" />
        <span className="mr-1 font-medium tracking-tight max-md:sr-only">Countersign</span>
        <Badge icon={Eye}>Read-only</Badge>
        {open && link.error && (
          <Badge tone="warning" icon={WifiOff}>
            Reconnecting…
          </Badge>
        )}
        {open && (
          <span className="ml-auto text-muted text-xs">
            This link expires <Time at={open.expires_at} />
          </span>
        )}
      </header>
      <main id="main" className="flex min-h-0 flex-1 flex-col">
        {open ? (
          <MeContext value={GUEST}>
            <Suspense fallback={<Loading />}>
              <RunPage />
            </Suspense>
          </MeContext>
        ) : (
          <Unopened error={link.error} retry={link.refetch} />
        )}
      </main>
    </div>
  );
}

function Unopened({ error, retry }: { error: unknown; retry: () => unknown }) {
  return (
    <>
      <title>Shared run · Countersign</title>
      {isDead(error) ? (
        <EmptyState icon={Unlink} title="This link does not work">
          It has expired, was revoked, or lost its end when it was copied. Ask whoever sent it for a new one.
        </EmptyState>
      ) : error ? (
        <ErrorState error={error} retry={retry} />
      ) : (
        <Loading />
      )}
    </>
  );
}
