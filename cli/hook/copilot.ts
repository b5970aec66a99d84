import { paragraphs } from "@/cli/output/run-text";
import { printable } from "@/cli/output/terminal";
import { readTextFile } from "@/cli/plans/read-text";
import { isRegularFile } from "@/local/regular-file";
import { familyOf } from "@/server/protocol/review/families";
import { clip, type JsonObject } from "@/server/protocol/text";
import { type Agent, type Answer, type HookContext, optionalText, requiredText } from "./agent";
import { sessionFile } from "./copilot-session";
import {
  awaitsSubAgent,
  closingWords,
  completingCall,
  entriesBefore,
  isAboutToWrite,
  lastPrompt,
  modelsSince,
  untilAborted,
  untilWritten,
} from "./copilot-transcript";
import { objectIn } from "./moments/moment";

const LONGEST_SHOWN_PLAN = 50_000;
const NOT_APPROVED = "**NOT APPROVED. Accepting it goes ahead without a second signature.**";
const STOP_IT = "The agent keeps presenting this plan. To stop it, choose No and press Ctrl+C.";

/** Copilot CLI reads a hook's words as Markdown, which would drop the marks in a name like `__init__.py`. */
const literal = (text: string) =>
  printable(text).replace(/(`[^`\n]+`|https?:\/\/\S+)|[\\*_~[&]/g, (mark, kept) => kept ?? `\\${mark}`);

const denial = (permissionDecisionReason: string) => ({
  permissionDecision: "deny",
  permissionDecisionReason,
});

function show(line: string): void {
  process.stdout.write(`${JSON.stringify({ type: "progress", message: literal(line) })}\n`);
}

/**
 * The dialog would show the agent's summary, which no reviewer has read. It gets the plan itself, and then the verdict,
 * since a long plan pushes its first lines off the screen.
 */
function dialogFor(answer: Answer, { event, presented }: HookContext): JsonObject {
  const input = objectIn(event.tool_input);
  const isApproved = answer.kind === "approved";
  const plan = isApproved ? answer.plan : (presented?.text ?? optionalText(input.summary) ?? "");
  const warning = !isApproved && NOT_APPROVED;
  const shown = printable(clip(plan, LONGEST_SHOWN_PLAN)).trim();
  // On a line of its own, the link is not broken.
  const verdict = literal(answer.headline).replace(/ (?=https?:\S+$)/m, "\n");
  return { modifiedArgs: { ...input, summary: paragraphs(shown, "---", verdict, warning) } };
}

export const copilot: Agent = {
  author(event, since) {
    const entries = entriesBefore(event);
    const models = modelsSince(entries, since ?? lastPrompt(entries)?.at);
    const families = new Set(models.flatMap((model) => familyOf({ model }) ?? []));
    return { name: "Copilot CLI", model: models.at(-1), family: [...families].join("+") || undefined };
  },
  hearsApproval: false,
  takesNotesLater: true,
  live: { show, stopKey: "Ctrl+C" },
  interrupted: untilAborted,

  async readPlan(event) {
    await untilWritten(event);
    const entries = entriesBefore(event);
    const file = sessionFile(event, "plan.md");
    const written = isRegularFile(file) ? optionalText(await readTextFile(file)) : undefined;
    return {
      text: written ?? requiredText(objectIn(event.tool_input), "summary"),
      path: written && file,
      // Nothing tells whether it has a terminal.
      attended: true,
      session: requiredText(event, "session_id"),
      turn: lastPrompt(entries)?.at.toString(),
      unfinished: isAboutToWrite(entries),
    };
  },

  async readTurnEnd(event) {
    await untilWritten(event);
    const entries = entriesBefore(event);
    const id = completingCall(entries);
    if (!id && event.hook_event_name === "PreToolUse") return;
    return { message: closingWords(entries), pauses: awaitsSubAgent(entries), id };
  },

  reply(answer, context) {
    show(answer.headline);
    if (answer.kind === "approved" || (answer.kind === "not_reviewed" && !context.auto))
      return dialogFor(answer, context);
    if (!answer.stuck) return denial(answer.message);
    // No hook can end its turn, but a question holds it until the user is back.
    const permissionDecisionReason = paragraphs(answer.headline, STOP_IT);
    return { permissionDecision: "ask", permissionDecisionReason, ...dialogFor(answer, context) };
  },

  replyToWork({ line, context, sendBack }, event) {
    if (line) show(line);
    if (!sendBack) return context ? { additionalContext: context } : undefined;
    return event.hook_event_name === "PreToolUse"
      ? denial(sendBack)
      : { decision: "block", reason: sendBack };
  },
};
