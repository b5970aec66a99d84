import { admitToProject, type Ctx } from "@/server/services/context";

export async function listMembers(ctx: Ctx, { project_id }: { project_id: string }) {
  admitToProject(ctx, project_id);
  return { items: (await ctx.app.access.project(project_id)).members };
}
