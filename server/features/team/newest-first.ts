import { checkCursor } from "@/server/engine/calls/page";
import { isUuid } from "@/server/protocol/ids";
import type { ProjectPageInput } from "./wire";

/** Prisma's arguments for one page of a project's rows, whose ids are ordered by time. */
export function newestFirst<Filter extends object>(
  { project_id, cursor, limit }: ProjectPageInput,
  filter?: Filter,
) {
  const before = checkCursor(cursor, isUuid);
  return {
    where: { ...filter, project_id, ...(before && { id: { lt: before } }) },
    orderBy: { id: "desc" as const },
    take: limit + 1,
  };
}
