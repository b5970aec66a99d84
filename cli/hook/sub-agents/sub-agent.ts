import type { Failure, SubAgentBase } from "./log";
import type { Launch } from "./sighting";

/** All that is known of one sub-agent. Positions are those of entries in the log. */
export type SubAgent = {
  key: string;
  agent?: string;
  launch?: Launch;
  title?: string;
  /** Undefined for the main agent, and null for one that is not known yet. */
  parent?: SubAgent | null;
  since: number;
  /** The time of the last word from it, or from one below it. */
  heard: number;
  /** `stopped`: its hook is at work, or has left its report for later. */
  state: "launched" | "running" | "stopped" | "let_go";
  /** Where it last stopped, with its message. The message is null if it was gone with none. */
  end?: { position: number; message: string | null; turn?: string; tree?: string };
  /** Its last end has reached the server, and is decided. */
  settled?: boolean;
  /** The working folder when it was last decided, while it has used no tool that writes since. */
  decidedAt?: string;
  /** It has gone on after that, on words from its parent that no hook sees. */
  hasMoreWork?: boolean;
  /** It can no longer be sent back. */
  returned?: boolean;
  base?: SubAgentBase;
  trace?: string;
  owned: string[];
  /** Its parent has yet to be told. */
  failure?: Failure;
};

export type ToolUse = {
  user: SubAgent | null | undefined;
  paths: string[];
  position: number;
  background?: boolean;
};

/** `named` has the sub-agent that each entry is about, by the entry's id. */
export type Roster = { all: SubAgent[]; tools: ToolUse[]; named: Map<string, SubAgent> };

/** From its parent up. A log may say anything, so a circle ends it. */
export function ancestorsOf(one: SubAgent): SubAgent[] {
  const line = new Set<SubAgent>();
  for (let above = one.parent; above && above !== one && !line.has(above); above = above.parent)
    line.add(above);
  return [...line];
}

export const isWithin = (one: SubAgent | null | undefined, top: SubAgent) =>
  one === top || Boolean(one && ancestorsOf(one).includes(top));

export function isAtWork({ state, heard }: SubAgent, now: number): boolean {
  return state !== "let_go" && now - heard < (state === "launched" ? STARTING_MS : SILENT_MS);
}

/** Enough is known to put it in its place in the tree. */
export function isPlaced(one: SubAgent): boolean {
  return [one, ...ancestorsOf(one)].every(
    ({ launch, agent, parent }) => launch && parent !== null && (agent || !launch.needsStart),
  );
}

/** Between a call and the sub-agent's first word. A call that was refused is followed by none. */
const STARTING_MS = 5000;

/** One that has been interrupted says nothing of it. */
const SILENT_MS = 10 * 60_000;
