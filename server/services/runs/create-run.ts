import { v7 as uuid } from "uuid";
import type { Command } from "@/server/protocol/decide";
import { planDigest } from "@/server/protocol/digest";
import { familyOf } from "@/server/protocol/review/families";
import { inheritance, isSucceededBy } from "@/server/protocol/run/create-run";
import type { Author } from "@/server/protocol/run/records";
import { titleOfPlan } from "@/server/protocol/run/title";
import { headline } from "@/server/protocol/text";
import type { AuthorInput, CreateRunInput } from "@/server/protocol/wire/run-inputs";
import { enlistAgents } from "@/server/services/agents/enlist";
import { actorOf, admitToRun, type Ctx, projectOf } from "@/server/services/context";
import { execute } from "@/server/services/execute";
import { document } from "@/server/services/size";
import type { NewBodies } from "@/server/store/bodies";
import { loadByExternalId, nothingStored, type Stored } from "@/server/store/runs";
import { submissionOf } from "./draft";
import { answerWithRun } from "./view-run";

export function authorOf(author: AuthorInput | null | undefined): Author {
  return { name: author?.name ?? null, model: author?.model ?? null, family: familyOf(author ?? {}) };
}

export async function createRun(ctx: Ctx, input: CreateRunInput) {
  const { app } = ctx;
  const { plan, anchor, request, external_id = null } = input;
  const id = uuid();
  const project_id = projectOf(ctx, input.project_id);
  const agents = input.builtin ? await enlistAgents(ctx, project_id, input) : {};
  let lineage = { generation: 0, person_required: false };

  async function findEarlier(): Promise<Stored> {
    if (!external_id) return nothingStored();
    const earlier = await loadByExternalId(app.db, project_id, external_id);
    if (!earlier) return nothingStored();
    if (!plan || !isSucceededBy(earlier.state, planDigest(plan))) return earlier;
    lineage = inheritance(earlier.state);
    return nothingStored();
  }

  function command({ state }: Stored, bodies: NewBodies): Command | null {
    const submission = plan ? submissionOf({ ...input, plan }, bodies) : null;
    if (state.run.sequence > 0) return submission && { type: "submit_plan", ...submission };
    return {
      type: "create_run",
      run: {
        id,
        project_id,
        scope: input.scope,
        title: input.title ?? (plan ? titleOfPlan(plan) : headline(anchor?.objective ?? request ?? "")),
        external_id,
        repository: input.repository ?? null,
        author: authorOf(input.author),
        anchor: anchor ? bodies.put(document(anchor, "The anchor", ["anchor"])) : null,
        request: request ? bodies.put(document(request, "The request", ["request"])) : null,
        ...lineage,
        ...agents,
      },
      requested_cap: input.max_review_rounds ?? null,
      default_cap: app.env.AGENT_TEAM_MAX_REVIEW_ROUNDS,
      submission,
    };
  }

  const stored = await execute(app, {
    name: external_id ? project_id + external_id : id,
    actor: actorOf(ctx.caller),
    guess: () => (external_id ? undefined : nothingStored()),
    load: findEarlier,
    admit({ run }) {
      if (run.sequence > 0) admitToRun(ctx, run);
      return project_id;
    },
    command,
    attempt: ctx.attempt,
  });
  return answerWithRun(ctx, stored, input);
}
