import { z } from "zod";
import { publicProcedure, rest, reviewer, router } from "@/server/engine/calls/procedure";
import { FreeForm, Id } from "@/server/protocol/fields";
import { createLink, listLinks, revokeLink } from "./manage-links";
import { openLink, readByLink } from "./read-by-link";
import { CreateLinkInput, HeldLink, OfRun, RunLinkView } from "./wire";

export const links = router({
  create: reviewer
    .meta(rest("POST /runs/{id}/links", "Make a read-only link to a run"))
    .input(CreateLinkInput)
    .output(RunLinkView.extend({ url: z.string().nullable().describe("Shown once, so null on a retry.") }))
    .mutation(({ ctx, input }) => createLink(ctx, input)),

  list: reviewer
    .meta(rest("GET /runs/{id}/links", "List a run's read-only links that still work"))
    .input(OfRun)
    .output(z.object({ items: z.array(RunLinkView) }))
    .query(({ ctx, input }) => listLinks(ctx, input)),

  revoke: reviewer
    .meta(rest("POST /runs/{id}/links/{link_id}/revocation", "Revoke a read-only link"))
    .input(OfRun.extend({ link_id: Id }))
    .output(z.object({ id: z.string() }))
    .mutation(({ ctx, input }) => revokeLink(ctx, input)),

  // These two change nothing, and are mutations only to keep the token out of the address.
  open: publicProcedure
    .input(HeldLink)
    .output(z.object({ run_id: z.string(), sequence: z.int(), expires_at: z.string() }))
    .mutation(({ ctx, input }) => openLink(ctx.app, input)),

  read: publicProcedure
    .input(HeldLink.extend({ procedure: Id, input: FreeForm }))
    .output(z.unknown())
    .mutation(({ ctx, input, signal }) => readByLink(ctx.app, input, signal)),
});
