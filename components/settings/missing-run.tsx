import { useQuery } from "@tanstack/react-query";
import { SearchX, Trash2 } from "lucide-react";
import { useTRPC } from "@/components/api/trpc";
import { EmptyState, Loading } from "@/components/ui/states";
import { Time } from "@/components/ui/time";

/** Stands in for a run that was not found, with its tombstone if it has one. */
export function MissingRun({ runId }: { runId: string }) {
  const { data: tombstone, isPending } = useQuery(useTRPC().purges.get.queryOptions({ id: runId }));
  if (isPending) return <Loading />;
  return tombstone ? (
    <EmptyState icon={Trash2} title="This run was purged">
      {tombstone.purged_by.name} purged it <Time at={tombstone.purged_at} />: {tombstone.reason}
    </EmptyState>
  ) : (
    <EmptyState icon={SearchX} title="No such run">
      Check the link. It may belong to a project that you are not in.
    </EmptyState>
  );
}
