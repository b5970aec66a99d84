"use client";

import { useQuery } from "@tanstack/react-query";
import { ArrowLeft, SearchX } from "lucide-react";
import Link from "next/link";
import { useSearchParams } from "next/navigation";
import { useState } from "react";
import { PageTitle } from "@/components/shell/page-title";
import { buttonStyle } from "@/components/ui/button";
import { cn } from "@/components/ui/cn";
import { Column, useIsPhone } from "@/components/ui/layout";
import { SearchBox } from "@/components/ui/search-box";
import { EmptyState, Loaded } from "@/components/ui/states";
import { CallDetail, Method } from "./call";
import { callsOf, type OpenApi } from "./openapi";
import { DOCUMENT, Overview } from "./overview";

const ROW =
  "flex items-center gap-2 px-4 py-1.5 -outline-offset-2 hover:bg-hover aria-[current=page]:bg-accent-soft max-md:min-h-11";

async function fetchDocument(): Promise<OpenApi> {
  const response = await fetch(DOCUMENT);
  const body = await response.json();
  if (!response.ok) throw new Error(body.message);
  return body;
}

function Reference({ api }: { api: OpenApi }) {
  const [search, setSearch] = useState("");
  const chosen = useSearchParams().get("call");
  // On a phone the whole page scrolls, and the key takes it back to its top.
  const isPhone = useIsPhone();
  const calls = callsOf(api);
  const call = calls.find(({ operationId }) => operationId === chosen);
  const words = search.toLowerCase().split(/\s+/);
  const found = calls.filter(({ method, path, summary }) =>
    words.every((word) => `${method} ${path} ${summary}`.toLowerCase().includes(word)),
  );
  const link = (id: string | undefined) => ({
    href: id ? `/api-reference?call=${id}` : "/api-reference",
    prefetch: false,
    "aria-current": id === call?.operationId ? ("page" as const) : undefined,
  });

  return (
    <div key={isPhone ? chosen : null} className="flex min-h-0 flex-1 max-md:flex-col max-md:overflow-y-auto">
      <nav
        aria-label="Calls"
        className={cn(
          "flex shrink-0 flex-col max-md:order-last max-md:border-t md:w-96 md:border-r",
          call && "max-md:hidden",
        )}
      >
        <SearchBox label="Search the calls" value={search} onChange={setSearch} className="mx-4 my-2" />
        <div className="pb-4 md:overflow-y-auto">
          <Link {...link(undefined)} className={cn(ROW, "font-medium max-md:hidden")}>
            Overview
          </Link>
          {[...new Set(found.map(({ tags }) => tags[0]))].map((tag) => (
            <div key={tag}>
              <p className="px-4 pt-4 pb-1 font-medium text-muted text-xs capitalize">{tag}</p>
              {found
                .filter(({ tags }) => tags[0] === tag)
                .map(({ operationId, method, path, summary }) => (
                  <Link key={operationId} {...link(operationId)} title={summary} className={ROW}>
                    <Method method={method} />
                    <span className="truncate font-mono text-xs">{path}</span>
                  </Link>
                ))}
            </div>
          ))}
          {found.length === 0 && <EmptyState icon={SearchX} title="No call matches" />}
        </div>
      </nav>
      <div key={call?.operationId} className="min-w-0 md:flex-1 md:overflow-y-auto">
        <Column>
          {call && (
            <Link
              href="/api-reference"
              className={buttonStyle({ variant: "ghost", className: "-my-3 -ml-3 self-start md:hidden" })}
            >
              <ArrowLeft aria-hidden className="size-3.5" />
              All calls
            </Link>
          )}
          {call ? <CallDetail api={api} call={call} /> : <Overview api={api} />}
        </Column>
      </div>
    </div>
  );
}

export function ReferencePage() {
  // The key has the shape of tRPC's, which the live updates expect.
  const query = useQuery({ queryKey: [["openapi"]], queryFn: fetchDocument, staleTime: Infinity });
  return (
    <>
      <PageTitle>API reference</PageTitle>
      <Loaded query={query}>{(api) => <Reference api={api} />}</Loaded>
    </>
  );
}
