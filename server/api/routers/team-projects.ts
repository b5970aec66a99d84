import { z } from "zod";
import { admin, router, viewer } from "@/server/api/trpc";
import { InProject, Name, ProjectView, SettingsView, UpdateSettingsInput } from "@/server/protocol/wire/team";
import { listProjects } from "@/server/services/accounts/own-account";
import { createProject, renameProject } from "@/server/services/team/projects";
import { getSettings, updateSettings } from "@/server/services/team/settings";

export const projects = router({
  list: viewer
    .meta({ rest: "GET /projects", summary: "List your projects, with your role in each" })
    .output(z.object({ items: z.array(ProjectView) }))
    .query(async ({ ctx }) => ({ items: await listProjects(ctx) })),

  create: admin
    .meta({ rest: "POST /projects", summary: "Create a project, with you as its admin" })
    .input(z.strictObject({ name: Name }))
    .output(ProjectView)
    .mutation(({ ctx, input }) => createProject(ctx, input)),

  rename: admin
    .meta({ rest: "POST /projects/{project_id}/name", summary: "Rename a project" })
    .input(InProject.extend({ name: Name }))
    .output(ProjectView)
    .mutation(({ ctx, input }) => renameProject(ctx, input)),
});

export const settings = router({
  get: viewer
    .meta({ rest: "GET /projects/{project_id}/settings", summary: "Read a project's settings" })
    .input(InProject)
    .output(SettingsView)
    .query(({ ctx, input }) => getSettings(ctx, input)),

  update: admin
    .meta({ rest: "POST /projects/{project_id}/settings", summary: "Change the settings that are named" })
    .input(UpdateSettingsInput)
    .output(SettingsView)
    .mutation(({ ctx, input }) => updateSettings(ctx, input)),
});
