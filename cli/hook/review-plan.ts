import { waitingText } from "@/cli/output/run-text";
import { note } from "@/cli/output/terminal";
import { readThread } from "@/cli/plans/thread";
import type { Run } from "@/client/index";
import { type Answer, optionalText, type PresentedPlan } from "./agent";
import { authorOf, type Call, firstCall, openForPerson } from "./call";
import { type Gate, passThroughGate } from "./gate";
import { settlePlanFile } from "./plan-file";

export function findEarlierRun(call: Call, identity: string): Promise<Run | undefined> {
  return firstCall(call, (options) => call.client.findRun(readThread(identity).external_id, options));
}

function callPerson(run: Run, call: Call): void {
  // Agents show none of this, but whoever runs the hook by hand or from a script sees it.
  if (!call.presented?.attended && Date.now() < call.deadline)
    note(`Countersign: ${waitingText(run)} ${run.url}`);
  openForPerson(call, run.url);
}

export async function reviewPlan(
  call: Call,
  presented: PresentedPlan,
  planning: Pick<Gate, "identity" | "earlier" | "origin">,
): Promise<Answer> {
  const answer = await passThroughGate({
    ...planning,
    client: call.client,
    presented,
    author: authorOf(call),
    cwd: optionalText(call.event.cwd),
    attach: Boolean(call.flags.attach),
    auto: call.auto,
    deadline: call.deadline,
    live: call.agent.live,
    onWaiting: ({ url }) => {
      call.link = url;
    },
    onPersonNeeded: (run) => callPerson(run, call),
  });
  return settlePlanFile(answer, presented, call.link);
}
