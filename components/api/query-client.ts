import { MutationCache, type Query, QueryCache, QueryClient } from "@tanstack/react-query";
import { parseTraceId } from "@/server/protocol/ids";
import { isSignedOut, requestErrorOf } from "./errors";

const PUBLIC_PAGES = ["/sign-in", "/welcome", "/acknowledge"];

function leaveIfSignedOut(error: unknown) {
  if (!isSignedOut(error) || PUBLIC_PAGES.includes(location.pathname)) return;
  location.assign(`/sign-in?${new URLSearchParams({ next: location.pathname + location.search })}`);
}

export function createQueryClient() {
  return new QueryClient({
    queryCache: new QueryCache({ onError: leaveIfSignedOut }),
    mutationCache: new MutationCache({ onError: leaveIfSignedOut }),
    defaultOptions: {
      // The server may be on this machine, so the browser's idea of "offline" means nothing.
      queries: {
        networkMode: "always",
        staleTime: 30_000,
        retry: (failures, error) => failures < 2 && !requestErrorOf(error),
      },
      // A decision must fail now, not wait in a queue and land later.
      mutations: { networkMode: "always" },
    },
  });
}

/** Fetches again without cancelling, so that a stream of changes cannot starve a slow query. */
export async function refresh(client: QueryClient, predicate: (query: Query) => boolean) {
  const again = () => client.invalidateQueries({ predicate }, { cancelRefetch: false });
  // An answer already on its way may be older than the change.
  if (client.isFetching({ predicate }) > 0) await again();
  await again();
}

export type Changes = { run_ids: string[]; inbox: boolean };
type TrpcKey = [path: string[], options?: { input?: { id?: string; run_id?: string } }];

/** A list that was scrolled far would have to be fetched again page by page. */
function isLongList({ state }: Query): boolean {
  return ((state.data as { pages?: unknown[] } | undefined)?.pages?.length ?? 0) > 3;
}

/** A query is live if it is under `inbox`, lists runs, or names a run or one of its traces as `id` or `run_id`. */
export function touchedBy({ run_ids, inbox }: Changes) {
  return (query: Query): boolean => {
    const [[router, procedure], options] = query.queryKey as TrpcKey;
    if (router === "inbox") return inbox;
    if (router === "runs" && procedure === "list") return run_ids.length > 0;
    const id = options?.input?.run_id ?? options?.input?.id ?? "";
    const trace = parseTraceId(id);
    return trace ? run_ids.includes(trace.runId) && !isLongList(query) : run_ids.includes(id);
  };
}
