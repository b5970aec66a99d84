import type { App } from "@/server/engine/app";
import type { Answer, NoAnswer, Planner } from "@/server/models/types";
import type { ProjectSettings } from "@/server/protocol/settings";
import type { State } from "@/server/protocol/state";
import type { AgentClient } from "./client";

/** What a built-in agent can use during one step. */
export type Step = {
  app: App;
  client: AgentClient;
  state: State;
  trace: number;
  settings: ProjectSettings;
  /** Reads the run again: `on` if the task can go on, `held` if the run is paused, `over` if the task is gone. */
  taskState(): Promise<"on" | "held" | "over">;
};

/** One kind of agent. `Notes` is what it keeps between steps, and `Action` what it means to do; both are stored. */
export type AgentBehaviour<Notes, Action> = {
  /** Names the task in hand. When it changes, the notes and any action not yet taken are dropped. */
  task(state: State, trace: number): string;
  fresh: Notes;
  /** True where it is this agent's turn, and yet only a person can move. */
  isBlocked?(step: Step): Promise<boolean>;
  /** Changes nothing. An action without a model's answer is one that a bound forces. */
  think(
    step: Step,
    notes: Notes,
    planner: Planner,
    signal: AbortSignal,
  ): Promise<ChosenAction<Action> | NoAnswer>;
  /** May run twice for one action, so every call's Idempotency-Key comes from `key`. Null: run it again later. */
  act(step: Step, notes: Notes, action: Action, key: string): Promise<Notes | null>;
};

export type ChosenAction<Action> = {
  kind: "answer";
  action: Action;
  reply?: Pick<Answer<unknown>, "model" | "tokens">;
};
