import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { log } from "@/server/log";
import type { Database } from "./database";
import { loadSequences } from "./runs";
import { prepared } from "./sql";

/** What a commit changed. It only says where to look: a missed one costs a delay, never an update. */
export type Change = {
  run_id: string;
  project_id: string;
  sequence: number;
  inbox: boolean;
  /** The numbers of the traces that changed, or null where any may have. */
  traces: number[] | null;
};

/** `access`: people, keys or settings changed. `jobs`: one is due. `purge`: drop whatever is cached. */
export type Signal = "access" | "jobs" | "purge";

type Message = { from: string; changes: Change[]; signals: Signal[] };
type Watch = { sequence: number; wake(change: Change): void };

const CHANNEL = "countersign";
const CHANGES_PER_MESSAGE = 25;
const MOST_TRACES_NAMED = 16;
const BATCH_MS = 10;
const RECHECK_MS = 3000;

/** Tells waiting agents and live pages about commits, here and on other replicas. */
export class Changes {
  private readonly id = randomUUID();
  private readonly emitter = new EventEmitter().setMaxListeners(0);
  private readonly watches = new Map<string, Set<Watch>>();
  private outbox: { changes: Change[]; signals: Set<Signal> } | undefined;
  private recheck: NodeJS.Timeout | undefined;

  constructor(private readonly db: Database) {}

  async start(): Promise<void> {
    if (this.db.kind === "embedded") return;
    await this.db.listen(CHANNEL, (payload) => this.receive(JSON.parse(payload)));
    this.recheck = setInterval(() => this.findMissed().catch(() => undefined), RECHECK_MS);
  }

  stop(): void {
    clearInterval(this.recheck);
  }

  publish(change: Change): void {
    this.deliver(change);
    const traces = change.traces && change.traces.length <= MOST_TRACES_NAMED ? change.traces : null;
    this.outgoing()?.changes.push({ ...change, traces });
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

  private deliver(change: Change): void {
    this.emitter.emit("change", change);
    this.wake(change);
  }

  private wake(change: Change): void {
    for (const watch of this.watches.get(change.run_id) ?? []) {
      if (change.sequence > watch.sequence) watch.wake(change);
    }
  }

  private receive({ from, changes, signals }: Message): void {
    if (from === this.id) return;
    for (const signal of signals) this.emitter.emit(signal);
    for (const change of changes) this.deliver(change);
  }

  private async findMissed(): Promise<void> {
    if (this.watches.size === 0) return;
    for (const { id, ...run } of await loadSequences(this.db, [...this.watches.keys()])) {
      this.wake({ run_id: id, ...run, inbox: false, traces: null });
    }
  }

  /** NOTIFY inside a commit would take a global lock through its fsync, so it is sent after, in batches. */
  private outgoing() {
    if (this.db.kind === "embedded") return undefined;
    if (!this.outbox) setTimeout(() => this.send(), BATCH_MS);
    this.outbox ??= { changes: [], signals: new Set() };
    return this.outbox;
  }

  private send(): void {
    const { changes = [], signals = [] } = this.outbox ?? {};
    this.outbox = undefined;
    const payloads: string[] = [];
    do {
      const message: Message = {
        from: this.id,
        changes: changes.splice(0, CHANGES_PER_MESSAGE),
        signals: payloads.length === 0 ? [...signals] : [],
      };
      payloads.push(JSON.stringify(message));
    } while (changes.length > 0);
    this.db
      .query(
        prepared("SELECT pg_notify($1, payload) FROM unnest($2::text[]) AS payload", [CHANNEL, payloads]),
      )
      .catch((error) => log.debug({ err: error }, "Could not notify other replicas"));
  }
}
