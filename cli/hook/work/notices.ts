import type { WorkAnswer } from "@/cli/hook/agent";
import { reasonAndLink, WHOLE_BYTES } from "@/cli/hook/answer";
import type { Call } from "@/cli/hook/call";
import { HOW_TO_CONFIRM, HOW_TO_FINISH } from "@/cli/hook/markers";
import { notesText, paragraphs } from "@/cli/output/run-text";
import { listed, oneLine, printable } from "@/cli/output/terminal";
import { commandList, feedbackText, NO_CHECKS, personsWords, resultText } from "@/cli/output/work-text";
import type { WorkResult, WorkView } from "@/client/index";
import { clip, type JsonObject } from "@/server/protocol/text";
import type { Sign } from "@/server/protocol/work/evidence";
import { checksToPass } from "@/server/protocol/work/terms";
import { AFTER_A_FAILURE } from "@/server/protocol/work/wording";

export function together(...answers: (WorkAnswer | undefined)[]): WorkAnswer {
  return {
    line: answers.flatMap((answer) => answer?.line ?? []).join("\n") || undefined,
    context: paragraphs(...answers.map((answer) => answer?.context)),
  };
}

export function replyWith(answer: WorkAnswer | undefined, { agent, event }: Call): JsonObject | undefined {
  if (agent.replyToWork) return answer && agent.replyToWork(answer, event);
  const { line, context, sendBack } = answer ?? {};
  if (sendBack) return { decision: "block", reason: sendBack };
  if (!line && !context) return undefined;
  const forModel = context ? { hookEventName: event.hook_event_name, additionalContext: context } : undefined;
  return { systemMessage: line, hookSpecificOutput: forModel };
}

export const statusLine = (result: WorkResult) =>
  `Countersign: ${resultText(result)}\n${result.work.run.url}`;

export const notSigned = (why: string, link?: string): WorkAnswer => ({
  line: oneLine(`Countersign: Not signed. ${reasonAndLink(why, link)}`),
});

export function startedLine(work: WorkView): string {
  const checks = checksToPass(work);
  return checks.length > 0
    ? `Countersign: When the agent is done, ${commandList(checks)} will be run and the change judged.`
    : `Countersign: When the agent is done, the change will be judged. ${NO_CHECKS}`;
}

export const PLAN_NOT_ACCEPTED =
  "The newest plan was not accepted at its prompt. The agent must present the plan that it follows, before its work is judged.";

export const paused = (why: string): WorkAnswer => ({
  line: oneLine(`Countersign: Paused. Nothing was checked or signed. The agent says: ${reasonAndLink(why)}`),
});

export const SUB_AGENTS_AT_WORK: WorkAnswer = {
  line: "Countersign: Sub-agents are still at work, so nothing is checked or signed yet.",
};

export function unsignedChanges(what: string, run?: string): WorkAnswer {
  const how = run ? `countersign finish ${run}` : 'countersign finish --request "what you asked for"';
  return { line: `Countersign: ${what}. They are not signed. To submit them: ${how}` };
}

export const unchanged = ({ run }: WorkView): WorkAnswer => ({
  line: `Countersign: Not signed, and nothing changed in this turn. To have it judged as it is: countersign finish ${run.id}`,
});

/** The signs may say where the work has gone, as into a stash or a submodule. */
export function nothingChanged({ run }: WorkView, signs: Sign[], sendsBack: boolean): WorkAnswer {
  const seen = (line: string) => listed(line, signs.slice(0, MOST_SIGNS).map(signText)) || line;
  if (!sendsBack)
    return {
      line: seen("Countersign: Paused. No file has changed, so nothing was checked or signed."),
    };
  const folder = oneLine(run.repository ?? "the checkout");
  const line = seen(
    `Countersign: No file has changed in ${folder}, so there is nothing to sign. Sent back; this is no attempt.`,
  );
  return { line, sendBack: paragraphs(`Carry out the plan, or say why not. ${HOW_TO_ANSWER}`, line) };
}

const MOST_SIGNS = 5;
const signText = ({ path, detail }: Sign) => oneLine(path ? `${path}: ${detail}` : detail);

const HOW_TO_ANSWER =
  'To stop without being done, write the line "Countersign-Pause: why". To call a person, write "Countersign-Escalate: why".';

const LONGEST_NOTES = 1500;

/** What people have written since the approval. It is said again each time, since no hook knows what was heard. */
function notesOnWork(work: WorkView): string {
  const { run } = work;
  const decisions = run.decisions.filter(
    ({ decision, revision }) => revision === run.revision && decision !== "approve",
  );
  return paragraphs(personsWords(work), notesText({ ...run, decisions }));
}

/** Whatever is longer reaches the model only as a preview. */
function failureFor(result: WorkResult): string {
  const end = paragraphs(
    clip(notesOnWork(result.work), LONGEST_NOTES),
    `${AFTER_A_FAILURE} ${HOW_TO_ANSWER}`,
    statusLine(result),
  );
  const feedback = feedbackText(result.work, WHOLE_BYTES - Buffer.byteLength(end));
  return printable(paragraphs(feedback && `Countersign found:\n${feedback}`, end));
}

const revocationFor = (result: WorkResult) =>
  printable(
    paragraphs(
      notesText(result.work.run),
      "Stop building. Revise the plan and present it again, or tell the user.",
      statusLine(result),
    ),
  );

/** Undefined where the agent may stop. */
export function sendBackFor(result: WorkResult): string | undefined {
  if (result.outcome === "sent_back") return failureFor(result);
  const { run } = result.work;
  const isRevoked =
    result.outcome === "plan_not_approved" && run.waiting_on === "agent" && run.decisions.at(-1)?.revoked;
  return isRevoked ? revocationFor(result) : undefined;
}

/** What the model should know as a turn starts. It may have lost what it was taught, so that is said again. */
export function newsFor(result: WorkResult, isNews: boolean): string {
  const { run } = result.work;
  const isOpen = run.waiting_on !== "nobody";
  const advice =
    run.status === "failed" && "Do not go on with this work. Ask the user what they want instead.";
  const failure = isNews && sendBackFor(result);
  const news = failure || paragraphs(isNews && statusLine(result), notesOnWork(result.work), advice);
  return printable(paragraphs(news, isOpen && HOW_TO_FINISH, isOpen && HOW_TO_CONFIRM));
}
