import type { Prisma } from "@/server/store/generated/client";
import { loadReceipt } from "@/server/store/receipts";
import type { Ctx } from "./context";
import { requireSameRequest } from "./execute";

/**
 * A write outside any run, in one transaction, that takes effect once per Idempotency-Key. A retry gets the
 * first call's result, so return ids and never secrets. Use only `tx` inside: the embedded pool has one connection.
 */
export async function once<Result>(
  { app, attempt }: Ctx,
  write: (tx: Prisma.TransactionClient) => Promise<Result>,
): Promise<Result> {
  app.db.assertWritable();
  try {
    return await app.db.prisma.$transaction(async (tx) => {
      if (!attempt) return write(tx);
      const id = new Uint8Array(attempt.id);
      // Taken first, so that a twin waits here and then fails.
      await tx.receipt.create({
        data: { id, request_hash: new Uint8Array(attempt.request_hash), result: "null" },
      });
      const result = await write(tx);
      await tx.receipt.update({ where: { id }, data: { result: JSON.stringify(result ?? null) } });
      return result;
    });
  } catch (error) {
    const receipt = attempt && (await loadReceipt(app.db, attempt.id));
    if (!attempt || !receipt) throw error;
    requireSameRequest(attempt, receipt);
    return JSON.parse(receipt.result);
  }
}
