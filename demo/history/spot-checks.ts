import type { Api } from "@/demo/agents/api";
import { REVIEWERS } from "@/demo/content/cast";
import { PAST_WORK } from "@/demo/content/past-work";
import type { Verdict } from "@/server/protocol/review/reply";
import { planText } from "@/server/protocol/text";

const LEFT_FOR_THE_VISITOR = 2;

/** Adam answers blind, from the plan alone, and as he later decided. */
function opinionOf(plan: string): Verdict | null {
  const work = PAST_WORK.find(({ title }) => plan.startsWith(`# ${title}\n`));
  if (!work) return null;
  const isSound = work.ending === "overruled" || (work.ending !== "rejected" && plan.includes(work.careful));
  return isSound ? "approve" : "request_changes";
}

/** What Insights needs besides runs: made-up prices, and Adam's answers to the past spot checks. */
export async function fillInsights(adam: Api, project_id: string): Promise<void> {
  await adam.insights.setPrices({
    project_id,
    prices: REVIEWERS.map((reviewer) => ({ reviewer, input: 5, output: 25 })),
  });
  const { items } = await adam.insights.checks({ limit: 1000 });
  for (const { id } of items.slice(LEFT_FOR_THE_VISITOR)) {
    const answer = opinionOf(planText((await adam.insights.check({ id })).plan));
    if (answer) await adam.insights.answerCheck({ id, answer });
  }
}
