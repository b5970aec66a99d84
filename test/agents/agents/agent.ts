import type { Call } from "../../harness/models";
import type { Reply } from "../streams";
import type { Terminal } from "../terminal";

export const HANG = Symbol("hang");
/** A function makes its reply from all the text that the model was sent. */
export type Step = Reply | typeof HANG | ((sent: string) => Reply);

/** All that differs between the coding agents. */
export type Agent = {
  command: string;
  /** Opens its last conversation again. */
  resume: string;
  /** What the screen says after `/compact`. Gemini CLI keeps a conversation as short as a scene's. */
  compacted?: RegExp;
  /** The files in its home and the variables that skip its first-run questions and name its model's address. */
  settings(modelUrl: string, repository: string): { files: Record<string, string | object>; env: object };
  /** Gets from its first screen to an empty prompt. */
  ready(terminal: Terminal): Promise<void>;
  enterPlanMode(terminal: Terminal): Promise<void>;
  /** On the screen while a turn lasts, its hooks included. */
  busy: RegExp;
  /** Where that is not Escape. */
  interruptKey?: string;
  /** The plan dialog's question and options. Where `no` takes text, `feedback` is true. */
  dialog: { question: RegExp; yes: string; clearContext?: string; no: string; feedback: boolean };
  /** A call for something other than the conversation, such as its title. */
  isSideCall(call: Call): boolean;

  present(plan: string): Step[];
  write(path: string, content: string): Step[];
  shell(command: string): Step;
  ask(question: string, options: string[]): Step;
  /** Takes the second option of that question, where they have no numbers. */
  answerSecond?(terminal: Terminal): Promise<void>;
  delegate(brief: string): Step;
  /** Calls a tool of the server that `countersign work` hands over, where it takes this agent. */
  callTool?(name: string, input: object): Step;
  /** A sub-agent's last step, where that is more than its message. */
  handBack?(message: string): Step;
  /** The main agent goes on while a sub-agent works. If it ends its turn, it is `woken` later, or its hook has `waited`. */
  background?: "woken" | "waited";
};

/** The shape of a question, which three of the agents nearly share. */
export const questionOf = (question: string, labels: string[]) => ({
  header: "Question",
  question,
  options: labels.map((label) => ({ label, description: `Choose ${label}` })),
});
