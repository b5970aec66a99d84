import { v7 as uuid } from "uuid";
import { actorOf, authorizeRun, type Ctx, personBehind, projectOf } from "@/server/engine/calls/caller";
import { execute } from "@/server/engine/execute";
import type { Project } from "@/server/engine/store/access";
import type { NewBodies } from "@/server/engine/store/bodies";
import { loadByExternalId, nothingStored, type StoredRun } from "@/server/engine/store/runs";
import type { Command } from "@/server/protocol/command";
import { planDigest } from "@/server/protocol/digest";
import { type CreateRunInput, createRun, inheritance, isSucceededBy } from "@/server/protocol/run/create-run";
import { draftOf } from "@/server/protocol/run/draft";
import { authorOf } from "@/server/protocol/run/inputs";
import { submitPlan } from "@/server/protocol/run/submit-plan";
import { titleOfPlan } from "@/server/protocol/run/title";
import { withinDocumentLimit } from "@/server/protocol/size";
import { headline } from "@/server/protocol/text";
import { anchorFrom, NO_REQUEST } from "@/server/protocol/work/contract";
import { withApprovedPlan } from "./approved-plan";
import { builtinOrigin } from "./builtin-run";
import { answerWithRun } from "./view-run";

export async function startRun(ctx: Ctx, given: CreateRunInput) {
  const { app } = ctx;
  const project_id = projectOf(ctx, given.project_id);
  const { input, carried } = await withApprovedPlan(ctx, project_id, given);
  const { plan, request, checkout, planned_in, pull_request, external_id = null } = input;
  const words = request ?? (plan && checkout && NO_REQUEST);
  const anchor = input.anchor ?? (words && (plan || checkout) ? anchorFrom(words, input.scope) : null);
  const id = uuid();
  const agents = input.builtin ? await builtinOrigin(ctx, project_id, input) : {};
  let lineage = { generation: 0, person_required: false };

  async function findEarlier(): Promise<StoredRun> {
    if (!external_id) return nothingStored();
    const earlier = await loadByExternalId(app.db, project_id, external_id);
    if (!earlier) return nothingStored();
    if (!isSucceededBy(earlier.state, plan ? planDigest(plan) : undefined)) return earlier;
    lineage = inheritance(earlier.state);
    return nothingStored();
  }

  function command({ state }: StoredRun, bodies: NewBodies, project: Project): Command | null {
    const draft = plan ? draftOf(plan, input.attachments ?? [], bodies.put) : undefined;
    const owner = personBehind(ctx.caller, project);
    if (state.run.sequence > 0)
      return plan && draft && !carried
        ? submitPlan.with({ ...input, plan }, { draft, author: input.author, owner })
        : null;
    return createRun.with(input, {
      run: {
        id,
        project_id,
        scope: input.scope,
        title: input.title ?? (plan ? titleOfPlan(plan) : headline(anchor?.objective ?? request ?? "")),
        external_id,
        repository: input.repository ?? null,
        author: authorOf(input.author),
        anchor: anchor ? bodies.put(withinDocumentLimit(anchor, "The anchor", ["anchor"])) : null,
        request: request ? bodies.put(withinDocumentLimit(request, "The request", ["request"])) : null,
        ...(checkout && { checkout }),
        ...(planned_in && { planned_in }),
        ...(pull_request && { pull_request }),
        ...(owner && { owner }),
        ...lineage,
        ...agents,
      },
      default_cap: app.env.AGENT_TEAM_MAX_REVIEW_ROUNDS,
      draft,
      carried,
    });
  }

  const stored = await execute(app, {
    lock: external_id ? project_id + external_id : id,
    actor: actorOf(ctx.caller),
    guess: () => (external_id ? undefined : nothingStored()),
    load: findEarlier,
    authorize({ run }) {
      if (run.sequence > 0) authorizeRun(ctx, run);
      return project_id;
    },
    command,
    idempotency: ctx.idempotency,
  });
  return answerWithRun(ctx, stored, input);
}
