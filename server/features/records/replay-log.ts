import type { Reader } from "@/server/db/backend";
import { CHAIN_START, DamagedRow, type Link, nextLink } from "@/server/engine/store/events";
import { readLog } from "@/server/engine/store/read-rows";
import { bodiesOfEvent, EVENT_VERSION, type Event } from "@/server/protocol/events";
import { evolve } from "@/server/protocol/evolve";
import { initialState, type State } from "@/server/protocol/state";
import { BodyLedger } from "./body-ledger";

/** The log itself is damaged, so nothing can be compared with it. */
export class BrokenLog extends Error {}

/** A replay that checks the chain as it goes, and can be taken further while the run goes on. */
export class CheckedReplay {
  state: State = initialState();
  hash = CHAIN_START;
  readonly bodies = new BodyLedger();

  constructor(
    private readonly db: Reader,
    readonly id: string,
    private readonly onEvent: () => void,
  ) {}

  async advanceTo(sequence: number | null): Promise<void> {
    const reached = this.state.run.sequence;
    if (sequence === null || sequence <= reached) return;
    try {
      for await (const link of readLog(this.db, this.id, sequence, reached || undefined)) {
        this.apply(link);
        this.onEvent();
      }
    } catch (error) {
      if (!(error instanceof DamagedRow)) throw error;
      throw new BrokenLog(`event ${this.state.run.sequence + 1} was altered: its row cannot be read`);
    }
    if (this.state.run.sequence < sequence)
      throw new BrokenLog(`event ${this.state.run.sequence + 1} is missing`);
  }

  private apply({ sequence, hash, data }: Link): void {
    const expected = this.state.run.sequence + 1;
    if (sequence !== expected) throw new BrokenLog(`event ${expected} is missing`);
    this.hash = nextLink(this.hash, data);
    if (!this.hash.equals(hash))
      throw new BrokenLog(`event ${sequence} was altered: the hash chain breaks there`);
    try {
      const event: Event = JSON.parse(data);
      if (event.v !== EVENT_VERSION || event.sequence !== sequence) throw new Error("Not this log's event.");
      this.state = evolve(this.state, event);
      this.bodies.want(bodiesOfEvent(event));
    } catch {
      throw new BrokenLog(`event ${sequence} cannot be replayed by this version`);
    }
  }
}
