import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { LIVE } from "@/components/tree/live";

export function useHistory(id: string, enabled = true) {
  return useQuery(useTRPC().traces.history.queryOptions({ id }, { ...LIVE, enabled }));
}
