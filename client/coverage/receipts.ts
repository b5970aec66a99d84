import { createPublicKey, type KeyObject, verify } from "node:crypto";
import { dsse } from "@sigstore/core";
import type { FoundAttempt } from "@/server/features/coverage/wire";
import { tryParseJson } from "@/server/protocol/text";
import { Envelope, Statement } from "@/server/protocol/work/receipt";
import type { AttemptSource } from "./attempts";

/** Throws the cause, to follow the words "Cannot read FILE:". */
export function readPublicKey(pem: string): KeyObject {
  try {
    const key = createPublicKey(pem);
    if (key.asymmetricKeyType === "ed25519") return key;
  } catch {
    // The same refusal covers both.
  }
  throw new Error("it is not an Ed25519 public key. `countersign receipt --public-key` prints one");
}

/** Nothing of the payload is read before its signature holds. It throws as `readPublicKey` does. */
export function openReceipt(receipt: unknown, key: KeyObject): Statement {
  const envelope = Envelope.safeParse(receipt).data;
  if (!envelope) throw new Error("it is not a receipt. `countersign receipt RUN` prints one");
  const payload = Buffer.from(envelope.payload, "base64");
  const signed = dsse.preAuthEncoding(envelope.payloadType, payload);
  if (!envelope.signatures.some(({ sig }) => verify(null, signed, key, Buffer.from(sig, "base64"))))
    throw new Error(
      "its signature does not hold. It was altered, or the key is another project's or server's",
    );
  const statement = Statement.safeParse(tryParseJson(payload.toString())).data;
  if (!statement) throw new Error("it is of a kind that this version of Countersign does not know");
  return statement;
}

export function receiptSource(statements: Statement[]): AttemptSource {
  const items = statements.map(
    ({
      predicate: { run, collected_at, signed_at, signed_by, caveats, checkout, checks, files },
    }): FoundAttempt => ({
      ...{ run_id: run.id, attempt: run.attempt, url: run.url, standing: "signed", reason: null },
      ...{
        created_at: collected_at,
        decided_at: signed_at,
        signers: signed_by,
        caveats,
        checkout,
        checks,
        files,
      },
    }),
  );
  return { search: async () => ({ items, complete: true }) };
}
