import { setTimeout as sleep } from "node:timers/promises";
import type { DemoOrder, DemoStatus, Milestone } from "@/components/demo/status";
import { takeTurn } from "@/server/services/take-turns";
import { type Cast, lookAgain } from "./agents/api";
import { Builders, type Move } from "./agents/builders";
import { ERASURE_TREE } from "./content/erasure-tree";
import type { Pace } from "./models/serve-models";

const RETRY_MS = 20;
/** Far longer than a scripted validator takes, so only a person can be what the tree waits for. */
const LONGEST_WAIT_MS = 5000;

/** Plays, pauses and steps the growing tree. */
export class Playback {
  state: DemoStatus["state"] = "ready";
  said = "";
  readonly reached: Partial<Record<Milestone, string>> = {};
  private until: Milestone | undefined;
  private held = false;
  private readonly builders: Builders;

  constructor(
    private readonly cast: Cast,
    private readonly runId: string,
    private readonly pace: Pace,
  ) {
    this.builders = new Builders(cast, runId, ERASURE_TREE);
  }

  tick(): Promise<void> {
    return this.inTurn(async () => {
      if (this.state !== "playing") return;
      const milestone = (await this.move())?.milestone;
      if (milestone && milestone === this.until) this.state = "paused";
    });
  }

  obey(order: DemoOrder): Promise<void> {
    return this.inTurn(async () => {
      if (this.state === "finished") return;
      this.state = order.action === "play" ? "playing" : "paused";
      this.until = "until" in order ? order.until : undefined;
      if (order.action === "step") await this.hurry((moves) => moves > 0);
      if (order.action === "reach") await this.hurry(() => order.until in this.reached);
    });
  }

  /** Makes moves as fast as they come, until there are `enough` or the run cannot go on. */
  async hurry(enough: (moves: number) => boolean): Promise<void> {
    this.pace.hurried = true;
    let [moves, movedAt] = [0, Date.now()];
    while (!enough(moves) && Date.now() - movedAt < LONGEST_WAIT_MS) {
      if (await this.move()) [moves, movedAt] = [moves + 1, Date.now()];
      else if (this.held) break;
      else await sleep(RETRY_MS);
    }
    this.pace.hurried = false;
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    return takeTurn(`playback of ${this.runId}`, work);
  }

  private async move(): Promise<Move | null> {
    const run = await this.cast.agent.runs.get({ id: this.runId }).catch(lookAgain);
    const ended = !run || run.waiting_on === "nobody";
    this.held = ended || run.waiting_on === "person";
    if (ended) {
      this.state = "finished";
      this.said =
        run?.status === "completed"
          ? "The result passed validation."
          : "The run was ended. Reset to see it again.";
    } else if (this.held) this.said = "The run waits for you, in the inbox.";
    if (this.held || run?.phase !== "build") return null;

    const move = await this.builders.move().catch(lookAgain);
    if (move) this.said = move.said;
    if (move?.milestone) this.reached[move.milestone] ??= move.trace_id;
    return move;
  }
}
