import type { Answer, NoAnswer, Planner } from "@/server/models/types";
import type { ProjectSettings } from "@/server/protocol/settings";
import type { State } from "@/server/protocol/state";
import type { App } from "@/server/services/context";
import type { AgentClient } from "./client";

/** What one step has at hand. */
export type Step = {
  app: App;
  client: AgentClient;
  state: State;
  trace: number;
  settings: ProjectSettings;
  /** Reads the run again: `on` while the task stands, `held` while the run may not go on, else `over`. */
  standing(): Promise<"on" | "held" | "over">;
};

/** One kind of agent. `Notes` is what it keeps between steps, and `Move` what it means to do; both are stored. */
export type Role<Notes, Move> = {
  /** Names the task in hand. When it changes, the notes and any move not yet made are dropped. */
  task(state: State, trace: number): string;
  fresh: Notes;
  /** True where it is this agent's turn, and yet only a person can move. */
  isBlocked?(step: Step): Promise<boolean>;
  /** Changes nothing. A move without a model's answer is one that a bound forces. */
  think(step: Step, notes: Notes, planner: Planner, signal: AbortSignal): Promise<Thought<Move> | NoAnswer>;
  /** May run twice for one move, so every call's Idempotency-Key comes from `key`. Null: run it again later. */
  act(step: Step, notes: Notes, move: Move, key: string): Promise<Notes | null>;
};

export type Thought<Move> = { kind: "move"; move: Move; answer?: Pick<Answer<unknown>, "model" | "tokens"> };
