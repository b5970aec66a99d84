import type { Prisma } from "@/server/db/generated/client";
import { loadSavedAnswer, requireSameRequest } from "@/server/engine/store/saved-answers";
import type { Ctx } from "./caller";

/**
 * A write outside any run, in one transaction, that takes effect once per Idempotency-Key. A retry gets the
 * first call's result, so return ids and never secrets. Use only `tx` inside: the embedded pool has one connection.
 */
export async function once<Result>(
  { app, idempotency }: Ctx,
  write: (tx: Prisma.TransactionClient) => Promise<Result>,
): Promise<Result> {
  app.db.assertWritable();
  try {
    return await app.db.prisma.$transaction(async (tx) => {
      if (!idempotency) return write(tx);
      const id = new Uint8Array(idempotency.id);
      // Taken first, so that a second copy of the call waits here and then fails.
      await tx.savedAnswer.create({
        data: { id, request_hash: new Uint8Array(idempotency.request_hash), result: "null" },
      });
      const result = await write(tx);
      await tx.savedAnswer.update({ where: { id }, data: { result: JSON.stringify(result ?? null) } });
      return result;
    });
  } catch (error) {
    const savedAnswer = idempotency && (await loadSavedAnswer(app.db, idempotency.id));
    if (!idempotency || !savedAnswer) throw error;
    requireSameRequest(idempotency, savedAnswer);
    return JSON.parse(savedAnswer.result);
  }
}
