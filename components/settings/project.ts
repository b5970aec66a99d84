import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import type { Me } from "@/components/shell/session";
import type { Role } from "@/server/protocol/actor";

export type Project = Me["projects"][number];
export type InProject = { project: Project };

export const ROLE_LOOKS: Record<Role, { label: string; effect: string }> = {
  viewer: { label: "Viewer", effect: "Reads runs and plans." },
  reviewer: { label: "Reviewer", effect: "Also decides, and takes escalations." },
  admin: { label: "Admin", effect: "Also manages people, keys and settings, and purges runs." },
};

export function usePeople({ id }: Project) {
  return useQuery(useTRPC().people.list.queryOptions({ project_id: id }));
}

/** Options for a mutation here. Most also change another list, the audit log or what the person may see. */
export function useRefreshAfter(then?: () => void) {
  const client = useQueryClient();
  return {
    async onSuccess() {
      await client.invalidateQueries();
      then?.();
    },
  };
}
