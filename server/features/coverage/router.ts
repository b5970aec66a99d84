import { z } from "zod";
import { projectOf } from "@/server/engine/calls/caller";
import { projectReader, rest, router } from "@/server/engine/calls/procedure";
import { Id } from "@/server/protocol/fields";
import { ROUTES } from "@/server/protocol/routes";
import { Envelope } from "@/server/protocol/work/receipt";
import { issueReceipt, publicKeyOf } from "./issue-receipt";
import { searchAttempts } from "./search-attempts";
import * as wire from "./wire";

export const coverage = router({
  search: projectReader
    .meta(
      rest(
        ROUTES.coverage.search,
        "Find the attempts that changed these versions of files. It changes nothing",
      ),
    )
    .input(wire.SearchInput)
    .output(wire.SearchResult)
    .query(({ ctx, input }) => searchAttempts(ctx, input)),

  receipt: projectReader
    .meta(rest(ROUTES.coverage.receipt, "Get a signed run's receipt, which can be checked with no server"))
    .input(z.strictObject({ id: Id }))
    .output(Envelope)
    .query(({ ctx, input }) => issueReceipt(ctx, input.id)),

  publicKey: projectReader
    .meta(rest(ROUTES.coverage.publicKey, "Get the public key that checks a project's receipts"))
    .input(wire.ProjectInput)
    .output(wire.PublicKey)
    .query(({ ctx, input }) => publicKeyOf(ctx.app, projectOf(ctx, input.project_id))),
});
