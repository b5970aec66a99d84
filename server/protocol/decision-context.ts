import { type Actor, SYSTEM } from "./actor";
import { EVENT_VERSION, type Event, type EventBody } from "./events";
import { evolve } from "./evolve";
import type { RequestError } from "./request-error";
import type { Reviewer } from "./review/reply";
import type { Recalled } from "./run/recalled";
import type { BodyRef } from "./run/records";
import type { ProjectSettings } from "./settings";
import type { State } from "./state";

/** All that the rules know of the world outside the run. */
export type Circumstances = {
  actor: Actor;
  at: string;
  settings: ProjectSettings;
  reviewers: Reviewer[];
  /** The newest version of the run that an agent has been shown. */
  seen_version: number;
  /** The refusals of the command's subject, and null where it has none. */
  recalled: Recalled | null;
  /** Names a body by its hash. The commit stores what was named. */
  keep(value: unknown): BodyRef;
};

/** One command's events as they are decided, with the state that they have led to so far. */
export class DecisionContext {
  readonly events: Event[] = [];
  /** The numbers of what the command made or found again, for its answer. */
  made: number[] = [];
  /** An error that still commits its events, such as a correction or an alarm. */
  error: RequestError | null = null;

  constructor(
    public state: State,
    readonly given: Circumstances,
  ) {}

  get run() {
    return this.state.run;
  }

  get plan() {
    return this.state.plan;
  }

  /** Records what the command's actor did. */
  emit(body: EventBody, actor: Actor = this.given.actor): void {
    const event: Event = {
      v: EVENT_VERSION,
      sequence: this.run.sequence + 1,
      at: this.given.at,
      actor,
      ...body,
    };
    if (this.events.length > 0) event.follows = true;
    this.events.push(event);
    this.state = evolve(this.state, event);
  }

  /** Records what follows from it by the rules. */
  follow(body: EventBody): void {
    this.emit(body, SYSTEM);
  }
}

export class ReviewContext extends DecisionContext {
  get refusals(): Recalled {
    if (!this.given.recalled) throw new Error("This command was not told of the project's refusals.");
    return this.given.recalled;
  }
}
