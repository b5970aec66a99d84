import type { TRPCLink } from "@trpc/client";
import type { AppRouter } from "@/server/transport/router-type";

export function isSharedPage(): boolean {
  return location.pathname.startsWith("/share/");
}

/** From the address's fragment. The tab keeps it too, since a jump within the page replaces the fragment. */
export function sharedToken(): string {
  if (location.hash.startsWith("#csl_")) sessionStorage.setItem(location.pathname, location.hash.slice(1));
  return sessionStorage.getItem(location.pathname) ?? "";
}

/** On a shared page every query goes by the link's token, even for someone who is signed in. */
export const throughSharedLink: TRPCLink<AppRouter> =
  () =>
  ({ op, next }) => {
    if (op.type !== "query" || !isSharedPage()) return next(op);
    const input = { token: sharedToken(), procedure: op.path, input: op.input ?? {} };
    return next({ ...op, type: "mutation", path: "links.read", input });
  };
