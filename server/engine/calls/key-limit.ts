import type { App } from "@/server/engine/app";
import { RequestError } from "@/server/protocol/request-error";

/** Waiting agents count too, so this is far above what a busy key needs. There is no limit on calls a second. */
export const MOST_CALLS_AT_ONCE = 10_000;

const underWay = new Map<string, number>();

/** Runs a call by a key or one of its tokens, once the fair queue admits it. People never wait here. */
export async function withKeyLimit<T>({ db }: App, keyId: string, call: () => Promise<T>): Promise<T> {
  const others = underWay.get(keyId) ?? 0;
  if (others >= MOST_CALLS_AT_ONCE) {
    throw new RequestError(
      "rate_limited",
      `This key has ${MOST_CALLS_AT_ONCE.toLocaleString("en")} calls under way. Let some finish, then send this one again.`,
    );
  }
  underWay.set(keyId, others + 1);
  try {
    const turn = db.fairQueue.take(keyId);
    if (turn) await turn;
    return await call();
  } finally {
    const left = (underWay.get(keyId) ?? 1) - 1;
    if (left > 0) underWay.set(keyId, left);
    else underWay.delete(keyId);
  }
}
