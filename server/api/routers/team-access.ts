import { z } from "zod";
import { admin, router, viewer } from "@/server/api/trpc";
import { Role } from "@/server/protocol/actor";
import { Id, pageOf } from "@/server/protocol/wire/common";
import {
  InProject,
  InvitationView,
  InviteInput,
  KeyView,
  MemberView,
  Name,
  ProjectPageInput,
} from "@/server/protocol/wire/team";
import { invite, listInvitations, revokeInvitation } from "@/server/services/team/invitations";
import { createKey, listKeys, revokeKey } from "@/server/services/team/keys";
import { changeRole, listMembers, removeMember } from "@/server/services/team/members";

const Gone = z.object({ id: z.string() });
const ShownOnce = z
  .string()
  .nullable()
  .describe("Shown once: a retry under the same Idempotency-Key gets null.");

export const people = router({
  list: viewer
    .meta({ rest: "GET /projects/{project_id}/people", summary: "List a project's people" })
    .input(InProject)
    .output(z.object({ items: z.array(MemberView) }))
    .query(({ ctx, input }) => listMembers(ctx, input)),

  changeRole: admin
    .meta({ rest: "POST /projects/{project_id}/people/{person_id}/role", summary: "Change a person's role" })
    .input(InProject.extend({ person_id: Id, role: Role }))
    .output(MemberView)
    .mutation(({ ctx, input }) => changeRole(ctx, input)),

  remove: admin
    .meta({ rest: "POST /projects/{project_id}/people/{person_id}/removal", summary: "Remove a person" })
    .input(InProject.extend({ person_id: Id }))
    .output(Gone)
    .mutation(({ ctx, input }) => removeMember(ctx, input)),
});

export const invitations = router({
  list: admin
    .meta({ rest: "GET /projects/{project_id}/invitations", summary: "List the invitations not yet used" })
    .input(InProject)
    .output(z.object({ items: z.array(InvitationView) }))
    .query(({ ctx, input }) => listInvitations(ctx, input)),

  create: admin
    .meta({ rest: "POST /projects/{project_id}/invitations", summary: "Make a link that invites one person" })
    .input(InviteInput)
    .output(InvitationView.extend({ link: ShownOnce }))
    .mutation(({ ctx, input }) => invite(ctx, input)),

  revoke: admin
    .meta({
      rest: "POST /projects/{project_id}/invitations/{invitation_id}/revocation",
      summary: "Revoke an invitation",
    })
    .input(InProject.extend({ invitation_id: Id }))
    .output(Gone)
    .mutation(({ ctx, input }) => revokeInvitation(ctx, input)),
});

export const keys = router({
  list: admin
    .meta({ rest: "GET /projects/{project_id}/keys", summary: "List a project's agent keys, newest first" })
    .input(ProjectPageInput)
    .output(pageOf(KeyView))
    .query(({ ctx, input }) => listKeys(ctx, input)),

  create: admin
    .meta({ rest: "POST /projects/{project_id}/keys", summary: "Create an agent key" })
    .input(InProject.extend({ name: Name }))
    .output(KeyView.extend({ key: ShownOnce }))
    .mutation(({ ctx, input }) => createKey(ctx, input)),

  revoke: admin
    .meta({
      rest: "POST /projects/{project_id}/keys/{key_id}/revocation",
      summary: "Revoke a key and its traces' tokens",
    })
    .input(InProject.extend({ key_id: Id }))
    .output(KeyView)
    .mutation(({ ctx, input }) => revokeKey(ctx, input)),
});
