import { z } from "zod";
import { publicProcedure, rest, router, viewer } from "@/server/engine/calls/procedure";
import { Email, LinkInput, LinkView, Name, Password, SelfView } from "@/server/features/team/wire";
import { joinAsSelf } from "./join";
import { changePassword, describeSelf, renameSelf } from "./own-account";
import { recoverAccount } from "./recover";
import { createAccount, describeLink, signInOptions } from "./welcome";

const SignInAs = z.object({ email: z.string() });

export const session = router({
  me: viewer
    .meta(rest("GET /me", "Describe the person who is signed in"))
    .output(SelfView)
    .query(({ ctx }) => describeSelf(ctx)),

  rename: viewer
    .meta(rest("POST /me/name", "Change your name"))
    .input(z.strictObject({ name: Name }))
    .output(SelfView)
    .mutation(({ ctx, input }) => renameSelf(ctx, input)),

  changePassword: viewer
    .meta(rest("POST /me/password", "Change your password, and end all your sessions"))
    .input(z.strictObject({ current_password: z.string().max(128), new_password: Password }))
    .output(SignInAs)
    .mutation(({ ctx, input }) => changePassword(ctx, input)),

  join: viewer
    .meta(rest("POST /me/projects", "Join a project with the token of an invitation's link"))
    .input(LinkInput)
    .output(z.object({ project_id: z.string() }))
    .mutation(({ ctx, input }) => joinAsSelf(ctx, input)),

  signInOptions: publicProcedure
    .output(z.object({ has_admin: z.boolean(), single_sign_on: z.string().nullable() }))
    .query(({ ctx }) => signInOptions(ctx.app)),

  // A mutation, so that the token travels in the body and not in an address that proxies log.
  invitation: publicProcedure
    .input(LinkInput)
    .output(LinkView)
    .mutation(({ ctx, input }) => describeLink(ctx, input)),

  acceptInvitation: publicProcedure
    .input(LinkInput.extend({ name: Name, email: Email, password: Password }))
    .output(SignInAs)
    .mutation(({ ctx, input }) => createAccount(ctx.app, input)),

  recover: publicProcedure
    .input(LinkInput.extend({ password: Password }))
    .output(SignInAs)
    .mutation(({ ctx, input }) => recoverAccount(ctx, input)),
});
