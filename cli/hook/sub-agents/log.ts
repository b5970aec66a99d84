import { existsSync, rmSync } from "node:fs";
import { appendJsonLine, readJsonLines } from "@/cli/hook/json-lines";
import type { Baseline } from "@/client/evidence/baseline";
import type { Sighting } from "./sighting";

/** What the hooks have done about the sub-agent with this key. */
export type Note = { key: string } & (
  | { step: "based"; base: SubAgentBase }
  | { step: "traced"; trace: string }
  /** The working folder at its last stop, and the changed files that were found to be its own. */
  | { step: "observed"; tree: string; paths: string[] }
  | { step: "sent_back" }
  /** It was let go. `undecided`: its trace is still open. `failure` is for its parent. */
  | { step: "let_go"; undecided?: boolean; failure?: Failure }
  | { step: "told" }
);

/** The working folder as the sub-agent found it. In another worktree it has a baseline, and `isOwn` if that was made for it. */
export type SubAgentBase = { tree: string; worktree?: { root: string; baseline: Baseline; isOwn: boolean } };

export type Failure = { line: string; details: string };

export type Entry = (Sighting | Note | { step: "prompt" }) & { at: number; id: string };

/** The sub-agents of one piece of work. Their hooks run side by side, so each only adds lines. */
export class SubAgentLog {
  constructor(private readonly file: string) {}

  get isEmpty(): boolean {
    return !existsSync(this.file);
  }

  /** Gives the entry's id. */
  add(entry: Sighting | Note | { step: "prompt" }): string {
    const [at, id] = [Date.now(), `${process.pid} ${performance.now()}`];
    appendJsonLine(this.file, { ...entry, at, id });
    return id;
  }

  entries(): Entry[] {
    return readJsonLines<Entry>(this.file);
  }

  clear(): void {
    rmSync(this.file, { force: true });
  }
}
