import type { Database } from "@/server/db/database";
import { prepared } from "@/server/db/sql";
import { RequestError } from "@/server/protocol/request-error";

/** A call made under an Idempotency-Key: `id` covers the credential and the key, `request_hash` the body. */
export type Idempotency = { id: Buffer; request_hash: Buffer };
export type SavedAnswer = Idempotency & { run_id: string | null; result: string };

const KEPT_DAYS = 7;

export async function loadSavedAnswer(db: Database, id: Buffer): Promise<SavedAnswer | undefined> {
  const text = "SELECT id, request_hash, run_id, result FROM receipts WHERE id = $1";
  return (await db.query<SavedAnswer>(prepared(text, [id])))[0];
}

export async function deleteOldSavedAnswers(db: Database): Promise<void> {
  await db.query(
    prepared(
      `DELETE FROM receipts WHERE id IN (
         SELECT id FROM receipts WHERE created_at < now() - make_interval(days => $1) LIMIT 10000)`,
      [KEPT_DAYS],
    ),
  );
}

export function requireSameRequest(idempotency: Idempotency, savedAnswer: SavedAnswer): void {
  if (idempotency.request_hash.equals(savedAnswer.request_hash)) return;
  throw new RequestError(
    "idempotency_conflict",
    "This Idempotency-Key was used for a different call. Use a new key.",
  );
}
