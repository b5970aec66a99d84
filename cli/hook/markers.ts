import type { Finding } from "@/client/index";
import { LIMITS } from "@/server/protocol/limits";
import type { Rebuttal } from "@/server/protocol/run/inputs";

// An agent that is planning may run no commands, so it answers in the plan itself. The lines stay in the
// text: what is approved is then all that the file holds.

export const HOW_TO_ANSWER = `Revise the plan and present it again. To dispute a finding instead, add a line to the plan:
  Countersign-Rebut F1: why it does not apply
If you would change nothing, add this line, and a person will decide:
  Countersign-Escalate: why you disagree`;

export const HOW_TO_FINISH = `When you end your turn, Countersign takes the change from this checkout, runs the checks itself, and has the work judged. If you end a turn before the work is done (to ask or answer a question, or at a planned break), put this line in your last message:
  Countersign-Pause: why
If you cannot finish, or a failure does not come from your work, put this one, and a person will decide:
  Countersign-Escalate: why`;

export const HOW_TO_CONFIRM = `A turn in which you change no file is not judged. If what the user says means that the work is done as it is, put this line:
  Countersign-Done: why`;

// Lines end as in Markdown. The `m` flag and `.` would also end one at U+2028, which is only text.
const marker = (rest: string) =>
  new RegExp(`(?<![^\\r\\n])[ \\t>*\`-]*Countersign-${rest}(\\S[^\\r\\n]*)`, "gi");
const REBUTTAL = marker("Rebut:? +(F\\d+)[:=*` ]+");
const ESCALATION = marker("Escalate:[*` ]*");

const DONE = marker("Done:[*` ]*");
const PAUSE = marker("Pause:[*` ]*");

const asNote = (text = "") => text.slice(0, LIMITS.noteCharacters).trim();

/** The plan's rebuttals of findings that are still open, without those that were sent before. */
export function rebuttalsIn(plan: string, findings: Finding[]): Rebuttal[] {
  const written = new Map(
    [...plan.matchAll(REBUTTAL)].map(([, id, text]) => [id?.toUpperCase(), asNote(text)]),
  );
  return findings.flatMap(({ id, status, history }) => {
    const text = written.get(id);
    const isNew = !history.some(({ kind, note }) => kind === "rebutted" && note === text);
    return text && status === "open" && isNew ? [{ id, text }] : [];
  });
}

export function withoutEscalation(plan: string): string {
  return plan.replace(ESCALATION, "");
}

const lastIn = (pattern: RegExp) => (text: string) =>
  asNote([...text.matchAll(pattern)].at(-1)?.[1]) || undefined;

export const escalationIn = lastIn(ESCALATION);
export const pauseIn = lastIn(PAUSE);
export const doneIn = lastIn(DONE);
