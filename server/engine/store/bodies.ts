import { LRUCache } from "lru-cache";
import type { Database } from "@/server/db/database";
import { unpack } from "@/server/db/packing";
import { bytes, prepared } from "@/server/db/sql";
import { sha256 } from "@/server/protocol/digest";
import type { BodyRef } from "@/server/protocol/run/records";

export type ReadBody = <T>(ref: BodyRef) => T;

/** The bodies that one command brings. They are stored by its commit, or not at all. */
export class NewBodies {
  readonly contents = new Map<BodyRef, Buffer>();

  put = (value: unknown): BodyRef => {
    const content = Buffer.from(JSON.stringify(value));
    const ref = sha256(content);
    this.contents.set(ref, content);
    return ref;
  };
}

/** Reads bodies. They never change, so recent ones are kept in memory. */
export class Bodies {
  private readonly recent = new LRUCache<string, Buffer>({
    maxSize: 8 * 1024 * 1024,
    sizeCalculation: (content) => content.length + 300,
  });

  constructor(private readonly db: Database) {}

  remember(runId: string, ref: BodyRef, content: Buffer): void {
    // A small Buffer is a view of a shared slab, which the cache would otherwise keep alive.
    const own = Buffer.allocUnsafeSlow(content.length);
    content.copy(own);
    this.recent.set(runId + ref, own);
  }

  forgetAll(): void {
    this.recent.clear();
  }

  /** Fetches `refs` in one query, and returns a reader for them. Null and undefined are passed over. */
  async open(runId: string, refs: (BodyRef | null | undefined)[]): Promise<ReadBody> {
    const found = new Map(refs.flatMap((ref) => (ref ? [[ref, this.recent.get(runId + ref)] as const] : [])));
    const missing = [...found].flatMap(([ref, content]) => (content ? [] : bytes(ref)));
    if (missing.length > 0) {
      const rows = await this.db.query<{ hash: Buffer; content: Buffer }>(
        prepared("SELECT hash, content FROM bodies WHERE run_id = $1 AND hash = ANY($2::bytea[])", [
          runId,
          missing,
        ]),
      );
      for (const { hash, content: stored } of rows) {
        const content = unpack(stored);
        found.set(hash.toString("hex"), content);
        this.remember(runId, hash.toString("hex"), content);
      }
    }
    return (ref) => {
      const content = found.get(ref);
      if (!content) throw new Error(`Body ${ref} of run ${runId} is missing.`);
      return JSON.parse(content.toString());
    };
  }

  async read<T>(runId: string, ref: BodyRef): Promise<T> {
    return (await this.open(runId, [ref]))<T>(ref);
  }
}
