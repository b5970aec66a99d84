import { z } from "zod";
import { publicProcedure, reviewer, router } from "@/server/api/trpc";
import { FreeForm } from "@/server/protocol/fields";
import { Id } from "@/server/protocol/wire/common";
import { notFound } from "@/server/services/context";
import { createLink, listLinks, revokeLink } from "@/server/services/links/manage-links";
import { openLink, readByLink } from "@/server/services/links/read-by-link";
import { CreateLinkInput, HeldLink, OfRun, RunLinkView } from "@/server/services/links/shapes";

export const links = router({
  create: reviewer
    .meta({ rest: "POST /runs/{id}/links", summary: "Make a read-only link to a run" })
    .input(CreateLinkInput)
    .output(RunLinkView.extend({ url: z.string().nullable().describe("Shown once, so null on a retry.") }))
    .mutation(({ ctx, input }) => createLink(ctx, input)),

  list: reviewer
    .meta({ rest: "GET /runs/{id}/links", summary: "List a run's read-only links that still work" })
    .input(OfRun)
    .output(z.object({ items: z.array(RunLinkView) }))
    .query(({ ctx, input }) => listLinks(ctx, input)),

  revoke: reviewer
    .meta({ rest: "POST /runs/{id}/links/{link_id}/revocation", summary: "Revoke a read-only link" })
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
    .mutation(({ ctx: { app }, input: read, signal }) =>
      readByLink(app, read, async (caller, input): Promise<unknown> => {
        // Not at the top, since that list is made from the router that this one is a part of.
        const { OPERATIONS } = await import("@/server/api/operations");
        const query = OPERATIONS.find(({ name, type }) => name === read.procedure && type === "query");
        if (!query) throw notFound("procedure");
        return query.call({ app, caller, idempotencyKey: undefined }, input, signal);
      }),
    ),
});
