import { z } from "zod";
import { admin, rest, router, viewer } from "@/server/engine/calls/procedure";
import { Role } from "@/server/protocol/actor";
import { Id } from "@/server/protocol/fields";
import { pageOf } from "@/server/protocol/paging";
import { exportAudit, listAudit } from "./audit";
import { invite, listInvitations, revokeInvitation } from "./invitations";
import { createKey, listKeys, revokeKey, trustKey } from "./keys";
import { changeRole, listMembers, removeMember } from "./members";
import { createProject, listProjects, renameProject } from "./projects";
import { getSettings, updateSettings } from "./settings";
import * as wire from "./wire";

export const projects = router({
  list: viewer
    .meta(rest("GET /projects", "List your projects, with your role in each"))
    .output(z.object({ items: z.array(wire.ProjectView) }))
    .query(async ({ ctx }) => ({ items: await listProjects(ctx) })),

  create: admin
    .meta(rest("POST /projects", "Create a project, with you as its admin"))
    .input(z.strictObject({ name: wire.Name }))
    .output(wire.ProjectView)
    .mutation(({ ctx, input }) => createProject(ctx, input)),

  rename: admin
    .meta(rest("POST /projects/{project_id}/name", "Rename a project"))
    .input(wire.InProject.extend({ name: wire.Name }))
    .output(wire.ProjectView)
    .mutation(({ ctx, input }) => renameProject(ctx, input)),
});

export const settings = router({
  get: viewer
    .meta(rest("GET /projects/{project_id}/settings", "Read a project's settings"))
    .input(wire.InProject)
    .output(wire.SettingsView)
    .query(({ ctx, input }) => getSettings(ctx, input)),

  update: admin
    .meta(rest("POST /projects/{project_id}/settings", "Change the settings that are named"))
    .input(wire.UpdateSettingsInput)
    .output(wire.SettingsView)
    .mutation(({ ctx, input }) => updateSettings(ctx, input)),
});

const ShownOnce = z
  .string()
  .nullable()
  .describe("Shown once: a retry under the same Idempotency-Key gets null.");

export const people = router({
  list: viewer
    .meta(rest("GET /projects/{project_id}/people", "List a project's people"))
    .input(wire.InProject)
    .output(z.object({ items: z.array(wire.MemberView) }))
    .query(({ ctx, input }) => listMembers(ctx, input)),

  changeRole: admin
    .meta(rest("POST /projects/{project_id}/people/{person_id}/role", "Change a person's role"))
    .input(wire.InProject.extend({ person_id: Id, role: Role }))
    .output(wire.MemberView)
    .mutation(({ ctx, input }) => changeRole(ctx, input)),

  remove: admin
    .meta(rest("POST /projects/{project_id}/people/{person_id}/removal", "Remove a person"))
    .input(wire.InProject.extend({ person_id: Id }))
    .output(wire.Gone)
    .mutation(({ ctx, input }) => removeMember(ctx, input)),
});

export const invitations = router({
  list: admin
    .meta(rest("GET /projects/{project_id}/invitations", "List the invitations not yet used"))
    .input(wire.InProject)
    .output(z.object({ items: z.array(wire.InvitationView) }))
    .query(({ ctx, input }) => listInvitations(ctx, input)),

  create: admin
    .meta(rest("POST /projects/{project_id}/invitations", "Make a link that invites one person"))
    .input(wire.InviteInput)
    .output(wire.InvitationView.extend({ link: ShownOnce }))
    .mutation(({ ctx, input }) => invite(ctx, input)),

  revoke: admin
    .meta(rest("POST /projects/{project_id}/invitations/{invitation_id}/revocation", "Revoke an invitation"))
    .input(wire.InProject.extend({ invitation_id: Id }))
    .output(wire.Gone)
    .mutation(({ ctx, input }) => revokeInvitation(ctx, input)),
});

export const keys = router({
  list: admin
    .meta(rest("GET /projects/{project_id}/keys", "List a project's agent keys, newest first"))
    .input(wire.ProjectPageInput)
    .output(pageOf(wire.KeyView))
    .query(({ ctx, input }) => listKeys(ctx, input)),

  create: admin
    .meta(rest("POST /projects/{project_id}/keys", "Create an agent key"))
    .input(wire.InProject.extend({ name: wire.Name }))
    .output(wire.KeyView.extend({ key: ShownOnce }))
    .mutation(({ ctx, input }) => createKey(ctx, input)),

  revoke: admin
    .meta(rest("POST /projects/{project_id}/keys/{key_id}/revocation", "Revoke a key and its traces' tokens"))
    .input(wire.InProject.extend({ key_id: Id }))
    .output(wire.KeyView)
    .mutation(({ ctx, input }) => revokeKey(ctx, input)),

  trust: admin
    .meta(rest("POST /projects/{project_id}/keys/{key_id}/trust", "Mark a key as trusted, or unmark it"))
    .input(wire.InProject.extend({ key_id: Id, trusted: z.boolean() }))
    .output(wire.KeyView)
    .mutation(({ ctx, input }) => trustKey(ctx, input)),
});

export const audit = router({
  list: admin
    .meta(rest("GET /projects/{project_id}/audit", "List what people did, newest first"))
    .input(wire.AuditInput)
    .output(pageOf(wire.AuditView))
    .query(({ ctx, input }) => listAudit(ctx, input)),

  export: admin
    .meta(rest("GET /projects/{project_id}/audit/csv", "The same as CSV; join the pages in order"))
    .input(wire.AuditInput)
    .output(z.object({ csv: z.string(), next_cursor: z.string().nullable() }))
    .query(({ ctx, input }) => exportAudit(ctx, input)),
});
