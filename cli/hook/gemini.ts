import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { paragraphs } from "@/cli/output/run-text";
import { readTextFile } from "@/cli/plans/read-text";
import { nameWithin } from "@/local/name-within";
import { isRegularFile } from "@/local/regular-file";
import type { JsonObject } from "@/server/protocol/text";
import { type Agent, optionalText, requiredText } from "./agent";
import { LEAVE_PLAN_MODE, NOT_APPROVED, PRESENT_AGAIN } from "./answer";
import { objectIn } from "./moments/moment";
import { untilLine } from "./until-line";

/** On Esc, Gemini CLI notes it in the transcript, but lets the hook run on, and takes no message until it ends. */
const isCancelled = (line: string) => line.includes('"type":"info","content":"Request cancelled."');

/** The file that Gemini CLI will use: it tries the name from the project, then from its plans folder. */
function planPath(event: JsonObject): string {
  const plans = optionalText(process.env.GEMINI_PLANS_DIR);
  if (!plans) throw new Error("GEMINI_PLANS_DIR is not set, so the plan cannot be found.");
  const name = requiredText(objectIn(event.tool_input), "plan_filename").trim();
  const path = [resolve(requiredText(event, "cwd"), name), resolve(plans, name)]
    .filter(isRegularFile)
    .map((file) => realpathSync.native(file))
    .find((file) => nameWithin(realpathSync.native(plans), file));
  if (!path) throw new Error(`There is no plan named ${name} in ${plans}.`);
  return path;
}

export const gemini: Agent = {
  author: () => ({ name: "Gemini CLI", family: "google" }),
  hearsApproval: false,
  takesNotesLater: true,

  async readPlan(event) {
    const path = planPath(event);
    // The model picks the file's name, so the name must not be a way to a fresh run.
    const session = requiredText(event, "session_id");
    return {
      text: await readTextFile(path),
      path,
      // Gemini CLI does not tell whether it has a terminal, only that it is the caller.
      attended: Boolean(process.env.GEMINI_SESSION_ID),
      session,
    };
  },

  reply(answer, { auto }) {
    const systemMessage = answer.headline;
    if (answer.kind === "not_reviewed" && !auto) {
      // Last, since a long plan pushes the dialog's first lines off the screen.
      return { decision: "ask", systemMessage: `${systemMessage}\n${NOT_APPROVED}` };
    }
    if (answer.kind !== "approved") {
      const reason = paragraphs(answer.message, answer.kind === "waiting" && PRESENT_AGAIN);
      const halt = answer.stuck && { continue: false, stopReason: `${systemMessage} ${LEAVE_PLAN_MODE}` };
      return { decision: "deny", reason, systemMessage, ...halt };
    }
    if (answer.by === "model" && !auto) return { decision: "ask", systemMessage };
    // In a terminal Gemini CLI asks all the same: an allow only does not force that.
    return { decision: "allow", systemMessage: answer.hasNotes ? answer.message : systemMessage };
  },

  interrupted(event) {
    const transcript = optionalText(event.transcript_path);
    return transcript && isRegularFile(transcript) ? untilLine(transcript, isCancelled) : undefined;
  },
};
