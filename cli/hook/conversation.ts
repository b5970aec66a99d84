import { join } from "node:path";
import type { Baseline } from "@/client/evidence/look";
import type { TakenBase } from "@/client/signing/start";
import { dataFolder } from "@/local/data-folder";
import { readJsonFile, writeJsonFile } from "@/local/json-file";
import type { JsonObject } from "@/server/protocol/text";
import { type AgentName, requiredText } from "./agent";
import { appendJsonLine, readJsonLines } from "./json-lines";
import { SubAgentLog } from "./sub-agents/log";

/** A run of this conversation that is built in a checkout. Counts are of the user's messages. */
export type Piece = {
  run: string;
  root: string;
  /** How many its request ends at. Later ones are directions. */
  asked: number;
  /** How many there were when the agent was last answered. */
  heard: number;
  /** How the run stood by then. */
  told?: string;
  /** The agent has been sent back once for changing nothing. */
  nudged?: boolean;
  /** The run has a newer plan, which the user has not accepted. */
  unaccepted?: boolean;
  /** The working folder when the user started this turn. */
  spoken_at?: string;
  /** The length of what the model had said in this turn, when it was last sent back. */
  said?: number;
};

export type ConversationState = {
  /** The conversation that this one goes on with, after a cleared context. */
  continues?: string;
  /** Its context was cleared, and it is not known yet whether a plan came along. */
  cleared?: boolean;
  /** The count of the user's messages at which the last piece of work ended. */
  since?: number;
  /** And at which the request of the newest plan ends. */
  asked?: number;
  /** An approved plan that the user has yet to accept, with its digest. */
  offer?: Piece & { plan: string };
  work?: Piece;
  /** The last piece of work, which was signed. A person may yet revoke that. */
  signed?: Piece;
  /** In mode `all`: a turn with no plan, which becomes a run if it changes a file of the tree `from`. */
  turn?: TakenBase & { root: string; from: string; spoken_at?: string };
  /** Files that change from this tree are not signed, and the user is told so once. */
  watch?: Pick<Baseline, "filters"> & { root: string; tree: string; after: "plan" | "end" };
  /** The last end of a turn that was answered, where it has an id. */
  ended?: string;
  /** For the model, at its next turn. */
  news?: string;
  /** Why no work is observed here, as the user has been told. */
  unobserved?: string;
  /** How far the agent's transcript has been searched for the user's words. */
  transcript?: { path: string; offset: number };
};

export type LogEntry =
  | { kind: "prompt"; text?: string; turn?: string }
  | { kind: "words"; text: string }
  /** A prompt with this text will be Countersign's own, or one that the agent has scheduled. */
  | { kind: "not_the_user"; text: string };

const fileOf = (name: string, ending: string) => join(dataFolder().conversations, name + ending);

/**
 * What this machine remembers of one coding session. Hooks run side by side when the user types during a check, so
 * what merely happened is appended to a log, and only the hook that answers writes the state.
 */
export class Conversation {
  state: ConversationState;

  constructor(public name: string) {
    this.state = this.stored();
    if (!this.state.continues) return;
    this.name = this.state.continues;
    this.state = this.stored();
  }

  static of(agent: AgentName, event: JsonObject): Conversation {
    return new Conversation(
      `${agent}-${encodeURIComponent(requiredText(event, "session_id")).slice(0, 200)}`,
    );
  }

  private stored = () => readJsonFile<ConversationState>(fileOf(this.name, ".json")) ?? {};

  save(changes: ConversationState): void {
    this.state = { ...this.stored(), ...changes };
    writeJsonFile(fileOf(this.name, ".json"), this.state);
  }

  /** Another hook may have written it since. */
  reload(): void {
    this.state = this.stored();
  }

  get subAgents(): SubAgentLog {
    return new SubAgentLog(fileOf(this.name, ".sub-agents.jsonl"));
  }

  saveWork(changes: Partial<Piece>): void {
    if (this.state.work) this.save({ work: { ...this.state.work, ...changes } });
  }

  log(entry: LogEntry): void {
    appendJsonLine(fileOf(this.name, ".jsonl"), entry);
  }

  /** A prompt that is not the user's has no text. */
  entries(): LogEntry[] {
    const others = new Set<string | undefined>();
    return readJsonLines<LogEntry>(fileOf(this.name, ".jsonl")).map((entry) => {
      if (entry.kind === "not_the_user") others.add(entry.text.trim());
      return entry.kind === "prompt" && others.has(entry.text?.trim())
        ? { ...entry, text: undefined }
        : entry;
    });
  }

  /** The user's messages, oldest first. */
  words(): string[] {
    return this.entries().flatMap((entry) =>
      entry.kind === "prompt" || entry.kind === "words" ? (entry.text ?? []) : [],
    );
  }

  /** From now on this session is that conversation, to which it adds what the user has typed in it. */
  continueAs(name: string): void {
    const entries = this.entries();
    this.save({ continues: name });
    this.name = name;
    this.state = this.stored();
    for (const entry of entries) this.log(entry);
  }
}
