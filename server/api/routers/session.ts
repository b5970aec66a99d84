import { z } from "zod";
import { publicProcedure, router, viewer } from "@/server/api/trpc";
import { Role } from "@/server/protocol/actor";
import { Label } from "@/server/protocol/fields";
import { acceptInvitation, checkInvitation } from "@/server/services/accounts/first-start";
import { describeSelf, hasAdmin } from "@/server/services/accounts/people";

const Invitation = z.strictObject({ token: z.string().max(200) });

export const session = router({
  me: viewer
    .output(
      z.object({
        id: z.string(),
        name: z.string(),
        email: z.string(),
        projects: z.array(z.object({ id: z.string(), name: z.string(), role: Role })),
      }),
    )
    .query(({ ctx }) => describeSelf(ctx)),

  signInOptions: publicProcedure
    .output(z.object({ has_admin: z.boolean() }))
    .query(async ({ ctx }) => ({ has_admin: await hasAdmin(ctx.app) })),

  invitation: publicProcedure
    .input(Invitation)
    .output(z.object({ kind: z.literal("first_admin") }))
    .mutation(({ ctx, input }) => checkInvitation(ctx.app, input)),

  acceptInvitation: publicProcedure
    .input(
      Invitation.extend({
        name: Label.regex(/^\P{Cc}*$/u, "must not hold control characters"),
        email: z.email("must be an email address").max(254),
        password: z.string().min(8, "must be 8 characters or more").max(128),
      }),
    )
    .output(z.object({ email: z.string() }))
    .mutation(({ ctx, input }) => acceptInvitation(ctx.app, input)),
});
