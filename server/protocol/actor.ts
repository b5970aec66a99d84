import { z } from "zod";

export const Actor = z
  .object({
    kind: z.enum(["person", "agent", "model", "system"]),
    id: z.string().nullable(),
    name: z.string(),
  })
  .meta({ id: "Actor" });
export type Actor = z.infer<typeof Actor>;

export const SYSTEM: Actor = { kind: "system", id: null, name: "Countersign" };

export const ROLES = ["viewer", "reviewer", "admin"] as const;
export const Role = z.enum(ROLES);
export type Role = z.infer<typeof Role>;

export function roleCovers(held: Role | undefined, needed: Role): boolean {
  return held !== undefined && ROLES.indexOf(held) >= ROLES.indexOf(needed);
}

export const PersonRef = z.object({ id: z.string(), name: z.string() });
export type PersonRef = z.infer<typeof PersonRef>;
