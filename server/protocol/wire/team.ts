import { z } from "zod";
import { Role } from "@/server/protocol/actor";
import { Id } from "./common";

export const InProject = z.strictObject({ project_id: Id });

export const MemberView = z.object({ id: z.string(), name: z.string(), email: z.string(), role: Role });
