import type { Variables } from "@/local/data-folder";
import { readEnv } from "@/server/env";
import type { ReviewerPanel } from "@/server/features/insights/wire/trial";
import { createModels } from "@/server/models";
import { reviewPrompt } from "@/server/protocol/review/prompt";
import { readReview } from "@/server/protocol/review/read-verdict";
import { ReviewReply } from "@/server/protocol/review/reply";

/** Built by itself for `countersign eval`: the gate's own prompt, reviewers and verdict reader, with no database. */
export function openPanel(environment: Variables, signal: AbortSignal): ReviewerPanel {
  const models = createModels(readEnv(environment));
  return {
    reviewers: models.reviewers,
    async review(reviewer, { plan, anchor, conventions, attachments }) {
      const prompt = reviewPrompt({ plan, anchor, conventions, attachments, findings: [] }).join("");
      const read = (reply: string) => readReview(reply, prompt);
      const answer = await models.ask(
        { prompt, schema: ReviewReply, read, repository: null },
        [reviewer],
        signal,
      );
      if (answer.kind !== "answer") return { verdict: null, cause: answer.cause, tokens: answer.tokens };
      const { verdict, unclear, summary } = answer.value;
      return { verdict, unclear, summary, tokens: answer.tokens, duration_ms: answer.duration_ms };
    },
  };
}
