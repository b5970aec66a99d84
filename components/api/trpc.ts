import { createTRPCClient, httpLink, httpSubscriptionLink, splitLink, type TRPCLink } from "@trpc/client";
import { createTRPCContext } from "@trpc/tanstack-react-query";
import { isJsonObject } from "@/server/protocol/text";
import type { AppRouter } from "@/server/transport/router-type";
import { throughSharedLink } from "./shared-link";

const url = "/api/trpc";

export const { TRPCProvider, useTRPC } = createTRPCContext<AppRouter>();

/** Infinite queries add a `direction` to their input. Lists only page forward, and refuse unknown fields. */
const withoutDirection: TRPCLink<AppRouter> =
  () =>
  ({ op, next }) => {
    if (op.type !== "query" || !isJsonObject(op.input) || op.input.direction !== "forward") return next(op);
    return next({ ...op, input: { ...op.input, direction: undefined } });
  };

export const trpcClient = createTRPCClient<AppRouter>({
  links: [
    withoutDirection,
    throughSharedLink,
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
