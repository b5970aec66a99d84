import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import type { Database } from "@/server/db/database";
import { prepared } from "@/server/db/sql";
import { log } from "@/server/log";
import { loadSequences } from "./store/runs";

/** What a commit changed. It only says where to look: a missed one costs a delay, never an update. */
export type Change = {
  run_id: string;
  project_id: string;
  sequence: number;
  inbox: boolean;
  /** The numbers of the traces that changed, or null where any may have. */
  traces: number[] | null;
};

/**
 * `access`: people, keys or settings changed. `jobs`: one is due. `purge`: drop whatever is cached. `missed`:
 * something may have changed unannounced, so pages must read again.
 */
export type Signal = "access" | "jobs" | "purge" | "missed";

/** A server numbers its messages, and sends one at least every few seconds. An operator's command, which sends one and leaves, does neither. */
type ReplicaMessage = { from: string; number: number | null; changes: Change[]; signals: Signal[] };
type Watch = { sequence: number; wake(change: Change): void };

const CHANNEL = "countersign";
const CHANGES_PER_MESSAGE = 25;
const MOST_TRACES_NAMED = 16;
/** A server that knows of no replica still sends everything, less often, in case there is one. */
const BATCH_MS = { alone: 500, inCompany: 10 };
const RECHECK_MS = 3000;
const SILENT_MS = 2.5 * RECHECK_MS;

/** Tells waiting agents and live pages about commits, here and on other replicas. */
export class Changes {
  private readonly id = randomUUID();
  private readonly emitter = new EventEmitter().setMaxListeners(0);
  private readonly watches = new Map<string, Set<Watch>>();
  private outbox: { changes: Change[]; signals: Set<Signal> } | undefined;
  private recheck: NodeJS.Timeout | undefined;
  private sending = Promise.resolve();
  private sent = 0;
  private doubtful = false;
  private readonly replicas = new Map<string, { number: number; heardAt: number }>();

  constructor(private readonly db: Database) {}

  async start(): Promise<void> {
    await this.db.listen(CHANNEL, (payload) => this.receive(JSON.parse(payload)));
    this.recheck = setInterval(() => this.findMissed().catch(() => undefined), RECHECK_MS);
    await this.introduce();
  }

  stop(): Promise<void> {
    clearInterval(this.recheck);
    return this.flush();
  }

  publish(change: Change): void {
    this.deliver(change);
    const traces = change.traces && change.traces.length <= MOST_TRACES_NAMED ? change.traces : null;
    this.outgoing()?.changes.push({ ...change, traces });
  }

  /** A run's rows were written other than by a command, so no cached copy holds. */
  publishRewritten(change: Change): void {
    this.signal("purge");
    this.publish(change);
  }

  /** A commit's outcome is unknown. Everyone looks again once the database answers. */
  publishDoubt(): void {
    this.doubtful = true;
  }

  /** Resolves once the other replicas have been told. One batch is sent at a time, which keeps them in order. */
  flush(): Promise<void> {
    this.sending = this.sending.then(() => this.send());
    return this.sending;
  }

  signal(signal: Signal): void {
    this.emitter.emit(signal);
    this.outgoing()?.signals.add(signal);
  }

  onSignal(signal: Signal, listener: () => void): void {
    this.emitter.on(signal, listener);
  }

  /** Returns the way to stop listening. */
  onChange(listener: (change: Change) => void): () => void {
    this.emitter.on("change", listener);
    return () => this.emitter.off("change", listener);
  }

  /** Calls `wake` for each change to one run after `sequence`. It holds no database connection. */
  watch(runId: string, sequence: number, wake: Watch["wake"]): () => void {
    const watch = { sequence, wake };
    const watches = (this.watches.get(runId) ?? new Set()).add(watch);
    this.watches.set(runId, watches);
    return () => {
      if (watches.delete(watch) && watches.size === 0) this.watches.delete(runId);
    };
  }

  private introduce(): Promise<void> {
    this.outgoing();
    return this.flush();
  }

  private deliver(change: Change): void {
    this.emitter.emit("change", change);
    this.wake(change);
  }

  private wake(change: Change): void {
    for (const watch of this.watches.get(change.run_id) ?? []) {
      if (change.sequence > watch.sequence) watch.wake(change);
    }
  }

  private receive({ from, number, changes, signals }: ReplicaMessage): void {
    if (from === this.id) return;
    if (number !== null) {
      if (!this.replicas.has(from)) this.introduce();
      if (number !== (this.replicas.get(from)?.number ?? 0) + 1) this.emitter.emit("missed");
      this.replicas.set(from, { number, heardAt: performance.now() });
    }
    for (const signal of signals) this.emitter.emit(signal);
    for (const change of changes) this.deliver(change);
  }

  private async findMissed(): Promise<void> {
    this.outgoing();
    for (const [id, { heardAt }] of this.replicas) {
      // It may have died between a commit and telling of it.
      if (performance.now() - heardAt > SILENT_MS && this.replicas.delete(id)) this.emitter.emit("missed");
    }
    if (!this.doubtful && (this.db.kind === "embedded" || this.watches.size === 0)) return;
    for (const { id, ...run } of await loadSequences(this.db, [...this.watches.keys()])) {
      this.wake({ run_id: id, ...run, inbox: false, traces: null });
    }
    if (this.doubtful) this.signal("missed");
    this.doubtful = false;
  }

  /** NOTIFY inside a commit would take a global lock through its fsync, so it is sent after, in batches. */
  private outgoing() {
    if (this.db.kind === "embedded") return undefined;
    const alone = this.recheck && this.replicas.size === 0;
    if (!this.outbox) setTimeout(() => this.flush(), alone ? BATCH_MS.alone : BATCH_MS.inCompany).unref();
    this.outbox ??= { changes: [], signals: new Set() };
    return this.outbox;
  }

  private async send(): Promise<void> {
    if (!this.outbox) return;
    const { changes, signals } = this.outbox;
    this.outbox = undefined;
    const payloads: string[] = [];
    do {
      const message: ReplicaMessage = {
        from: this.id,
        number: this.recheck ? ++this.sent : null,
        changes: changes.splice(0, CHANGES_PER_MESSAGE),
        signals: payloads.length === 0 ? [...signals] : [],
      };
      payloads.push(JSON.stringify(message));
    } while (changes.length > 0);
    await this.db
      .query(
        prepared("SELECT pg_notify($1, payload) FROM unnest($2::text[]) AS payload", [CHANNEL, payloads]),
      )
      .catch((error) => log.debug({ err: error }, "Could not notify other replicas"));
  }
}
