import type { App } from "@/server/engine/app";
import type { KeyHolder, TokenHolder } from "@/server/engine/calls/caller";
import { isSameSecret, sign } from "@/server/engine/secrets";
import { isUuid, parseTraceId, traceId } from "@/server/protocol/ids";

export const TOKEN_PREFIX = "cst_";

/** Signed, not stored: it can be fetched again, and it dies with the key that it descends from. */
export function tokenFor(app: App, holder: KeyHolder | TokenHolder, runId: string, trace: number): string {
  const claim = `${holder.id}.${traceId(runId, trace)}`;
  return `${TOKEN_PREFIX}${claim}.${sign(app.secret, "trace token", claim)}`;
}

export async function holderOfToken(app: App, token: string): Promise<TokenHolder | null> {
  const [keyId = "", id = "", signature = ""] = token.slice(TOKEN_PREFIX.length).split(".");
  const trace = parseTraceId(id);
  if (!trace || !isUuid(keyId) || !isSameSecret(signature, sign(app.secret, "trace token", `${keyId}.${id}`)))
    return null;
  const key = await app.access.key({ id: keyId });
  return key && { kind: "token", ...key, run_id: trace.runId, trace: trace.number };
}
