import type { Actor } from "@/server/protocol/actor";
import type { DecisionContext } from "@/server/protocol/decision-context";
import { independenceOf } from "@/server/protocol/review/families";
import type { ReviewReply } from "@/server/protocol/review/reply";
import { plural } from "@/server/protocol/text";
import { park } from "./park";
import type { NewFinding, Round } from "./records";
import { openFindings } from "./state";

type GivenVerdict = {
  round: Omit<Round, "round_index" | "revision" | "outcome" | "independence" | "created_at">;
  findings: NewFinding[];
  earlier: ReviewReply["earlier"];
};

/** Spends a round on a model's verdict. A refusal goes back to the author, or in the last round to a person. */
export function closeRound(context: DecisionContext, given: GivenVerdict, reviewer: Actor): void {
  const { verdict, summary, unclear, ...exchange } = given.round;
  const { revision, rounds_spent, max_review_rounds, author } = context.run;
  const round_index = rounds_spent + 1;
  const refusal = round_index >= max_review_rounds ? "escalate" : "loop_back";
  const outcome: Round["outcome"] = verdict === "approve" ? "approved" : refusal;
  const independence: Round["independence"] = independenceOf(exchange.family, author.family);
  const round = { round_index, revision, verdict, outcome, summary, unclear, independence, ...exchange };
  context.emit({ type: "verdict_given", round, findings: given.findings, earlier: given.earlier }, reviewer);
  if (outcome === "loop_back") context.follow({ type: "plan_sent_back" });
  if (outcome === "escalate") park(context, "round_cap", disagreement(context));
}

function disagreement({ run, plan }: DecisionContext): string {
  const open = plural(openFindings(plan).length, "finding");
  return `The reviewer still asks for changes after ${plural(run.rounds_spent, "round")}, with ${open} open.`;
}
