import type { inferRouterOutputs } from "@trpc/server";
import { createContext, use } from "react";
import { type Role, roleCovers } from "@/server/protocol/actor";
import type { AppRouter } from "@/server/transport/router-type";

export type Me = inferRouterOutputs<AppRouter>["session"]["me"];

export const MeContext = createContext<Me | null>(null);

export function useMe(): Me {
  const me = use(MeContext);
  if (!me) throw new Error("useMe needs the shell around it.");
  return me;
}

/** For showing controls. The server makes the check that counts. */
export function useHasRole(projectId: string, needed: Role): boolean {
  return roleCovers(useMe().projects.find((project) => project.id === projectId)?.role, needed);
}
