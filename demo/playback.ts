import { setTimeout as sleep } from "node:timers/promises";
import type { DemoOrder, DemoStatus, Milestone } from "@/components/demo/status";
import { withLock } from "@/server/engine/lock";
import { type Callers, ignoreRefusal } from "./agents/api";
import { Builders, type BuildStep } from "./agents/builders";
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
    private readonly callers: Callers,
    private readonly runId: string,
    private readonly pace: Pace,
  ) {
    this.builders = new Builders(callers, runId, ERASURE_TREE);
  }

  tick(): Promise<void> {
    return this.locked(async () => {
      if (this.state !== "playing") return;
      const milestone = (await this.step())?.milestone;
      if (milestone && milestone === this.until) this.state = "paused";
    });
  }

  control(order: DemoOrder): Promise<void> {
    return this.locked(async () => {
      if (this.state === "finished") return;
      this.state = order.action === "play" ? "playing" : "paused";
      this.until = "until" in order ? order.until : undefined;
      if (order.action === "step") await this.hurry((steps) => steps > 0);
      if (order.action === "reach") await this.hurry(() => order.until in this.reached);
    });
  }

  /** Takes steps without a pause, until there are `enough` or the run cannot go on. */
  async hurry(enough: (steps: number) => boolean): Promise<void> {
    this.pace.hurried = true;
    let [steps, steppedAt] = [0, Date.now()];
    while (!enough(steps) && Date.now() - steppedAt < LONGEST_WAIT_MS) {
      if (await this.step()) [steps, steppedAt] = [steps + 1, Date.now()];
      else if (this.held) break;
      else await sleep(RETRY_MS);
    }
    this.pace.hurried = false;
  }

  private locked(work: () => Promise<void>): Promise<void> {
    return withLock(`playback of ${this.runId}`, work);
  }

  private async step(): Promise<BuildStep | null> {
    const run = await this.callers.agent.runs.get({ id: this.runId }).catch(ignoreRefusal);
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

    const step = await this.builders.step().catch(ignoreRefusal);
    if (step) this.said = step.said;
    if (step?.milestone) this.reached[step.milestone] ??= step.trace_id;
    return step;
  }
}
