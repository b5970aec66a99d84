import { useQuery } from "@tanstack/react-query";
import { isSharedPage } from "@/components/api/shared-link";
import { useTRPC } from "@/components/api/trpc";

export function useInboxCount() {
  return useQuery(useTRPC().inbox.count.queryOptions(undefined, { enabled: !isSharedPage() })).data;
}

/** Every page in the shell renders one. It leads with the number of items that wait. */
export function PageTitle({ children }: { children: string }) {
  const open = useInboxCount()?.open;
  return <title>{`${open ? `(${open}) ` : ""}${children} · Countersign`}</title>;
}
