import { RequestError } from "@/server/protocol/request-error";

type Waiter = { sender: string; bytes: number; admit(): void };
export type Share = { shrinkTo(bytes: number): void };

/**
 * Bounds the memory in large bodies. One that does not fit waits unread, which holds its sender back through TCP.
 * No sender may have all of it, so a flood of uploads leaves room for others.
 */
export class BodyBudget {
  private used = 0;
  private readonly usedBy = new Map<string, number>();
  private readonly waiting = new Set<Waiter>();

  constructor(private readonly limits: { total: number; each: number; patienceMs: number }) {}

  async take(sender: string, bytes: number): Promise<Share> {
    if (this.fits(sender, bytes)) this.count(sender, bytes);
    else await this.waitForRoom(sender, bytes);
    let held = bytes;
    return {
      shrinkTo: (less) => {
        if (less >= held) return;
        this.count(sender, less - held);
        held = less;
        this.admitWaiting();
      },
    };
  }

  private fits(sender: string, bytes: number): boolean {
    return (
      this.used + bytes <= this.limits.total && (this.usedBy.get(sender) ?? 0) + bytes <= this.limits.each
    );
  }

  private count(sender: string, bytes: number): void {
    this.used += bytes;
    const own = (this.usedBy.get(sender) ?? 0) + bytes;
    if (own > 0) this.usedBy.set(sender, own);
    else this.usedBy.delete(sender);
  }

  private waitForRoom(sender: string, bytes: number): Promise<void> {
    return new Promise((resolve, reject) => {
      const giveUp = setTimeout(() => {
        this.waiting.delete(waiter);
        reject(
          new RequestError(
            "rate_limited",
            "Too many large requests are under way. Send this one again shortly.",
          ),
        );
      }, this.limits.patienceMs);
      const admit = () => {
        clearTimeout(giveUp);
        resolve();
      };
      const waiter = { sender, bytes, admit };
      this.waiting.add(waiter);
    });
  }

  private admitWaiting(): void {
    for (const waiter of this.waiting) {
      if (!this.fits(waiter.sender, waiter.bytes)) continue;
      this.waiting.delete(waiter);
      this.count(waiter.sender, waiter.bytes);
      waiter.admit();
    }
  }
}
