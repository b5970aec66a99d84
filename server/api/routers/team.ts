import { z } from "zod";
import { router, viewer } from "@/server/api/trpc";
import { InProject, MemberView } from "@/server/protocol/wire/team";
import { listMembers } from "@/server/services/team/members";

const people = router({
  list: viewer
    .meta({ rest: "GET /projects/{project_id}/people", summary: "List a project's people" })
    .input(InProject)
    .output(z.object({ items: z.array(MemberView) }))
    .query(({ ctx, input }) => listMembers(ctx, input)),
});

export const teamRouters = { people };
