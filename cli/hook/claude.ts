import { resolve } from "node:path";
import { paragraphs } from "@/cli/output/run-text";
import { isRegularFile } from "@/local/regular-file";
import type { JsonObject } from "@/server/protocol/text";
import { type Agent, type Answer, type HookContext, optionalText, requiredText } from "./agent";
import { approvalText, LEAVE_PLAN_MODE, lineBeside, PRESENT_AGAIN, withAdviceIfLong } from "./answer";
import { feedbackIn, planInFirstMessage } from "./claude-transcript";
import { objectIn } from "./moments/moment";
import { addWarning, readWithoutWarning } from "./plan-file";

/** `halt` denies, and gives the turn back to the user. */
type Decision = "allow" | "ask" | "deny" | "halt";

/** Claude Code names its front end; `--print` and the SDKs start with "sdk". */
const isAttended = () => /^(?!sdk)./.test(process.env.CLAUDE_CODE_ENTRYPOINT ?? "");

/** The inline copy can lag behind the file. */
function planFile(event: JsonObject, named: string | undefined): string | undefined {
  const path = named && resolve(optionalText(event.cwd) ?? "", named);
  if (!path || !isRegularFile(path)) return;
  if (!/\.md$/i.test(path)) throw new Error(`The plan's file, ${path}, is not a Markdown file.`);
  return path;
}

/** The dialog may open on a plan that is not reviewed only where it will say so. */
async function canWarn({ headline }: Answer, { event, presented }: HookContext): Promise<boolean> {
  // On PermissionRequest the dialog is open already.
  if (!presented?.path || event.hook_event_name !== "PreToolUse") return false;
  return addWarning(presented.path, headline).then(
    () => true,
    () => false,
  );
}

async function decisionFor(answer: Answer, context: HookContext): Promise<Decision> {
  if (answer.kind === "approved") return context.auto || answer.by === "person" ? "allow" : "ask";
  if (answer.kind !== "not_reviewed" || context.auto) return answer.stuck ? "halt" : "deny";
  return !isAttended() || (await canWarn(answer, context)) ? "ask" : "halt";
}

function textForModel(answer: Answer): string {
  if (answer.kind === "approved") return withAdviceIfLong(approvalText(answer));
  return withAdviceIfLong(paragraphs(answer.message, answer.kind === "waiting" && PRESENT_AGAIN));
}

/** Claude Code drops an allow, and hides the reason of an ask, that comes without the tool's input. */
function inputFor(answer: Answer, event: JsonObject): JsonObject {
  return { ...objectIn(event.tool_input), ...(answer.kind === "approved" && { plan: answer.plan }) };
}

function permissionDecision(decision: Decision, answer: Answer, event: JsonObject): JsonObject | undefined {
  // An allow on this event carries no words to the model, so a person's notes take one denial.
  if (answer.kind === "approved" && answer.hasNotes && !answer.repeated) {
    const next = "Keep these notes in mind, and present the approved plan again now, unchanged.";
    return { behavior: "deny", message: paragraphs(textForModel(answer), next) };
  }
  if (decision === "ask") return;
  if (decision === "allow") return { behavior: "allow", updatedInput: inputFor(answer, event) };
  return { behavior: "deny", message: textForModel(answer), interrupt: decision === "halt" || undefined };
}

export const claude: Agent = {
  author: () => ({ name: "Claude Code", family: "anthropic" }),
  hearsApproval: true,
  carriedPlan: planInFirstMessage,
  wordsIn: feedbackIn,

  async readPlan(event) {
    const input = objectIn(event.tool_input);
    const named = optionalText(input.planFilePath);
    const path = planFile(event, named);
    return {
      text: path ? await readWithoutWarning(path) : requiredText(input, "plan"),
      path,
      attended: isAttended(),
      session: [requiredText(event, "session_id"), named].filter(Boolean).join(":"),
      turn: optionalText(event.prompt_id),
    };
  },

  async reply(answer, context) {
    const { event } = context;
    const decision = await decisionFor(answer, context);
    const systemMessage = answer.headline;

    if (event.hook_event_name === "PermissionRequest") {
      const given = permissionDecision(decision, answer, event);
      return {
        systemMessage,
        hookSpecificOutput: given && { hookEventName: "PermissionRequest", decision: given },
      };
    }
    const denies = decision === "deny" || decision === "halt";
    return {
      systemMessage: denies ? lineBeside(textForModel(answer), answer, isAttended()) : systemMessage,
      ...(decision === "halt" && { continue: false, stopReason: LEAVE_PLAN_MODE }),
      hookSpecificOutput: {
        hookEventName: "PreToolUse",
        permissionDecision: denies ? "deny" : decision,
        // The model reads the reason of a denial; the user reads any other.
        permissionDecisionReason: denies ? textForModel(answer) : answer.headline,
        additionalContext: answer.kind === "approved" ? textForModel(answer) : undefined,
        updatedInput: denies ? undefined : inputFor(answer, event),
      },
    };
  },
};
