import type { WorkAnswer } from "@/cli/hook/agent";
import { reasonAndLink, WHOLE_BYTES, withAdviceIfLong } from "@/cli/hook/answer";
import type { Call } from "@/cli/hook/call";
import { paragraphs } from "@/cli/output/run-text";
import { printable } from "@/cli/output/terminal";
import { feedbackText } from "@/cli/output/work-text";
import { clip } from "@/server/protocol/text";
import type { Failure, SubAgentLog } from "./log";
import { titleOf } from "./record";
import type { SubAgent } from "./sub-agent";

/** Several failures may be told at once, and all must arrive whole. */
const DETAIL_BYTES = WHOLE_BYTES / 4;

/** Why its last report fell short: the validator's words, and those of a person who reviewed it. */
export async function failureOf({ client }: Call, one: SubAgent, trace: string): Promise<Failure> {
  const { reports, reviews, briefs } = await client.getHistory(trace);
  const validation = reports.findLast(({ validation }) => validation)?.validation ?? null;
  const review = reviews.at(-1);
  const byPerson = review?.reviewed_by.kind === "person" && review;
  const reason = byPerson ? `${byPerson.reviewed_by.name}: ${byPerson.reason}` : (validation?.reason ?? "");
  const found = validation && { ...validation, contract: briefs.at(-1)?.task_brief };
  return {
    line: `Countersign: The change by the sub-agent “${titleOf(one)}” is not accepted. ${reasonAndLink(reason).trim()}`,
    details: printable(
      paragraphs(feedbackText({ validation: found }, DETAIL_BYTES), byPerson && clip(reason, DETAIL_BYTES)),
    ),
  };
}

export function sentBack({ line, details }: Failure): WorkAnswer {
  const advice =
    "Deal with this, then finish again. Never undo a change that you did not make. If you disagree, change nothing and say why.";
  const last = `${line} Sent back.`;
  return { line: last, sendBack: paragraphs(details && `Countersign found:\n${details}`, advice, last) };
}

/** Tells an agent, once, of its sub-agents that failed for good. The main agent hears of all that nobody else has. */
export function tellParent(
  log: SubAgentLog,
  parent: SubAgent | undefined,
  all: SubAgent[],
): WorkAnswer | undefined {
  const hasHeard = (one: SubAgent) =>
    one.parent === parent || (!parent && (!one.parent || one.parent.state === "let_go"));
  const failed = all.flatMap((one) => (one.failure && hasHeard(one) ? { key: one.key, ...one.failure } : []));
  if (failed.length === 0) return;
  for (const { key } of failed) log.add({ step: "told", key });
  const details = failed.map(({ line, details }) => paragraphs(line, details));
  const advice =
    "Those changes are still in the files. Put them right, or make sure that they are sound: the whole work is judged next.";
  return {
    line: failed.map(({ line }) => line).join("\n"),
    context: withAdviceIfLong(paragraphs(...details, advice)),
  };
}

/** For an agent that is about to stop, which hears nothing unless it is sent back. */
export const beforeItStops = (notice: WorkAnswer | undefined): WorkAnswer | undefined =>
  notice && {
    line: notice.line,
    sendBack: paragraphs(notice.context, "Countersign: Sent back to see to that. This is no attempt."),
  };
