import type { Actor } from "@/server/protocol/actor";
import { type Command, decide, type Outcome } from "@/server/protocol/decide";
import { NOTHING_RECALLED } from "@/server/protocol/run/refusals";
import type { App } from "@/server/services/context";
import { circumstances } from "@/server/services/execute";
import { auditOf, itemChanges } from "@/server/services/follow-ups";
import type { Project } from "@/server/store/access";
import { NewBodies } from "@/server/store/bodies";
import { type Commit, commit, NO_FOLLOW_UPS } from "@/server/store/commit";
import type { ItemChanges } from "@/server/store/inbox";
import { nothingStored } from "@/server/store/runs";

/** A run that the real rules decide, by a clock in the past. It is stored once it has ended, so it starts no job. */
export class PastRun {
  state = nothingStored().state;
  readonly bodies = new NewBodies();
  private readonly outcomes: Outcome[] = [];
  private readonly items: ItemChanges[] = [];

  constructor(
    readonly app: App,
    readonly project: Project,
    private now: number,
  ) {}

  after(seconds: number, actor: Actor, command: Command): Outcome {
    this.now += seconds * 1000;
    const given = circumstances(
      this.app,
      actor,
      { ...nothingStored(), state: this.state },
      this.project,
      this.bodies,
    );
    const at = new Date(this.now).toISOString();
    const outcome = decide(this.state, command, { ...given, at, recalled: NOTHING_RECALLED });
    if (outcome.refusal) throw outcome.refusal;
    this.items.push(itemChanges(this.state, outcome, this.project));
    this.outcomes.push(outcome);
    this.state = outcome.state;
    return outcome;
  }

  async save(): Promise<void> {
    const { app, state: after } = this;
    const write = async (change: Pick<Commit, "before" | "items"> & Partial<Commit>) => {
      const stored = await commit(app.db, { ...NO_FOLLOW_UPS, after, ...change });
      if (!stored) throw new Error(`“${after.run.title}” could not be stored.`);
      return stored;
    };
    const stored = await write({
      before: nothingStored(),
      events: this.outcomes.flatMap(({ events }) => events),
      bodies: [...this.bodies.contents],
      audit: this.outcomes.flatMap(auditOf),
      items: { opened: this.items.flatMap(({ opened }) => opened), closed: null },
    });
    for (const { closed } of this.items)
      if (closed) await write({ before: stored, items: { opened: [], closed } });
    app.seen.mark(stored);
    const { id: run_id, project_id, sequence } = after.run;
    app.changes.publish({ run_id, project_id, sequence, inbox: false, traces: null });
  }
}
