import { createPrivateKey, createPublicKey, type KeyObject, sign as signBytes } from "node:crypto";
import { dsse } from "@sigstore/core";
import type { App } from "@/server/engine/app";
import type { Ctx } from "@/server/engine/calls/caller";
import { openRun } from "@/server/engine/open-run";
import { sign } from "@/server/engine/secrets";
import { readSignature } from "@/server/features/work/read-signature";
import { trustedKeys } from "@/server/features/work/read-standing";
import { sha256 } from "@/server/protocol/digest";
import { refuse } from "@/server/protocol/request-error";
import { progressOf } from "@/server/protocol/run/progress";
import { caveatsOf } from "@/server/protocol/work/caveats";
import type { Evidence } from "@/server/protocol/work/evidence";
import {
  type Envelope,
  PAYLOAD_TYPE,
  PREDICATE_TYPE,
  STATEMENT_TYPE,
  type Statement,
} from "@/server/protocol/work/receipt";
import { checkoutOf, workOf } from "@/server/protocol/work/state";
import { stepsOf } from "@/server/protocol/work/terms";
import type { PublicKey } from "./wire";

/** What stands before the 32 bytes of an Ed25519 key in PKCS #8 (RFC 8410). */
const PKCS8_HEADER = Buffer.from("302e020100300506032b657004220420", "hex");

/** Made from the server's secret, so that replicas agree. Each project has its own, since each sets its own rules. */
function privateKeyOf({ secret }: App, projectId: string): KeyObject {
  const seed = Buffer.from(sign(secret, "receipt key", projectId), "base64url");
  return createPrivateKey({ key: Buffer.concat([PKCS8_HEADER, seed]), format: "der", type: "pkcs8" });
}

export function publicKeyOf(app: App, projectId: string): PublicKey {
  const key = createPublicKey(privateKeyOf(app, projectId));
  return {
    keyid: sha256(key.export({ type: "spki", format: "der" })),
    public_key: key.export({ type: "spki", format: "pem" }).toString(),
  };
}

async function statementOf(ctx: Ctx, id: string): Promise<Statement> {
  const { app } = ctx;
  const { state, hash } = await openRun(ctx, id);
  const { run, plan } = state;
  const work = workOf(run);
  const [attempt, checkout] = [work.attempts.at(-1), checkoutOf(run)];
  const signature = await readSignature(app, state);
  if (!signature || !attempt || !checkout)
    refuse(
      `This run has no signature on code, so it has no receipt (${progressOf(run).note.toLowerCase()}).`,
    );
  if (signature.not_for_merge)
    refuse(`This run's signature covers nothing, so it has no receipt. ${signature.not_for_merge}`);

  const { base, result, files, files_left_out } = await app.bodies.read<Evidence>(run.id, attempt.evidence);
  const approved = run.approval && plan.revisions[run.approval.revision - 1];
  const trusted = (await trustedKeys(app, run.project_id)).has(attempt.collected_by.id);
  const head = { sequence: run.sequence, hash: hash.toString("hex") };
  return {
    _type: STATEMENT_TYPE,
    subject: [{ name: checkout.repository, digest: { gitTree: result } }],
    predicateType: PREDICATE_TYPE,
    predicate: {
      run: {
        id: run.id,
        url: `${app.url}/runs/${run.id}`,
        project_id: run.project_id,
        attempt: attempt.attempt,
        head,
      },
      ...{ checkout, base, result, files: stepsOf(files), files_left_out },
      unread: signature.unread,
      plan: approved ? { revision: approved.revision, digest: { sha256: approved.digest } } : null,
      checks: signature.checks,
      manual: signature.manual,
      caveats: caveatsOf(attempt, work).map(({ phrase }) => phrase),
      collected_by: { ...attempt.collected_by, trusted },
      collected_at: attempt.created_at,
      signed_by: signature.signers,
      signed_at: signature.created_at,
    },
  };
}

export async function issueReceipt(ctx: Ctx, id: string): Promise<Envelope> {
  const statement = await statementOf(ctx, id);
  const { project_id } = statement.predicate.run;
  const payload = Buffer.from(JSON.stringify(statement));
  const sig = signBytes(null, dsse.preAuthEncoding(PAYLOAD_TYPE, payload), privateKeyOf(ctx.app, project_id));
  return {
    payloadType: PAYLOAD_TYPE,
    payload: payload.toString("base64"),
    signatures: [{ keyid: publicKeyOf(ctx.app, project_id).keyid, sig: sig.toString("base64") }],
  };
}
