/** Small enough that other calls get the embedded database's one connection in between. */
const MOST = { items: 1000, bytes: 4 * 2 ** 20 };

/** Gathers items, and hands them on whenever there are enough for one statement. */
export class Batch<Item> {
  private items: Item[] = [];
  private bytes = 0;

  constructor(private readonly write: (items: Item[]) => Promise<unknown>) {}

  async add(item: Item, bytes = 0): Promise<void> {
    this.items.push(item);
    this.bytes += bytes;
    if (this.items.length >= MOST.items || this.bytes >= MOST.bytes) await this.flush();
  }

  async flush(): Promise<void> {
    const { items } = this;
    this.items = [];
    this.bytes = 0;
    if (items.length > 0) await this.write(items);
  }
}

export async function inBatches<Item>(items: Iterable<Item>, write: (items: Item[]) => Promise<unknown>) {
  const batch = new Batch(write);
  for (const item of items) await batch.add(item);
  await batch.flush();
}
