import type { App } from "@/server/engine/app";
import { circumstances } from "@/server/engine/execute";
import type { Project } from "@/server/engine/store/access";
import { auditOf } from "@/server/engine/store/audit";
import { NewBodies } from "@/server/engine/store/bodies";
import { type Commit, commit, NO_FOLLOW_UPS } from "@/server/engine/store/commit";
import { type ItemChanges, itemChanges } from "@/server/engine/store/inbox-items";
import { nothingStored } from "@/server/engine/store/runs";
import type { Actor } from "@/server/protocol/actor";
import { type Command, type CommandResult, decide } from "@/server/protocol/command";
import { NOTHING_RECALLED } from "@/server/protocol/run/recalled";

/** A run that the real rules decide, by a clock in the past. It is stored once it has ended, so it starts no job. */
export class PastRun {
  state = nothingStored().state;
  readonly bodies = new NewBodies();
  private readonly results: CommandResult[] = [];
  private readonly items: ItemChanges[] = [];

  constructor(
    readonly app: App,
    readonly project: Project,
    private now: number,
  ) {}

  after(seconds: number, actor: Actor, command: Command): CommandResult {
    this.now += seconds * 1000;
    const given = circumstances(
      this.app,
      actor,
      { ...nothingStored(), state: this.state },
      this.project,
      this.bodies,
    );
    const at = new Date(this.now).toISOString();
    const result = decide(this.state, command, { ...given, at, recalled: NOTHING_RECALLED });
    if (result.error) throw result.error;
    this.items.push(itemChanges(this.state, result, this.project));
    this.results.push(result);
    this.state = result.state;
    return result;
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
      events: this.results.flatMap(({ events }) => events),
      bodies: [...this.bodies.contents],
      audit: this.results.flatMap(auditOf),
      items: { opened: this.items.flatMap(({ opened }) => opened), closed: null },
    });
    for (const { closed } of this.items)
      if (closed) await write({ before: stored, items: { opened: [], closed } });
    app.seen.mark(stored);
    const { id: run_id, project_id, sequence } = after.run;
    app.changes.publish({ run_id, project_id, sequence, inbox: false, traces: null });
  }
}
