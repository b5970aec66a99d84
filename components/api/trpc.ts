import { createTRPCClient, httpLink, httpSubscriptionLink, splitLink } from "@trpc/client";
import { createTRPCContext } from "@trpc/tanstack-react-query";
import type { AppRouter } from "@/server/api/router-type";

const url = "/api/trpc";

export const { TRPCProvider, useTRPC } = createTRPCContext<AppRouter>();

export const trpcClient = createTRPCClient<AppRouter>({
  links: [
    splitLink({
      condition: (operation) => operation.type === "subscription",
      true: httpSubscriptionLink({ url }),
      false: httpLink({ url }),
    }),
  ],
});

/** Options for `infiniteQueryOptions` on any list. */
export const PAGED = { getNextPageParam: (page: { next_cursor: string | null }) => page.next_cursor };

/** Options for what never changes once stored, such as a revision. */
export const IMMUTABLE = { staleTime: "static", structuralSharing: false } as const;
