import type { RequestListener } from "node:http";
import { readIfPresent } from "@/local/data-folder";
import { isLoopback } from "@/local/loopback";
import { PROOF_HEADER, PROOF_PATH, serverEnd, serverProof } from "@/local/server-proof";
import type { Env } from "@/server/env";

/** The one relay that is meant to be there: a proxy at the address that the operator named. */
function proxyAddress({ COUNTERSIGN_URL: url }: Env, ownPort?: number): string[] {
  return url && !(isLoopback(url) && Number(new URL(url).port || 80) === ownPort) ? [url] : [];
}

/** Shows this machine's commands that they have reached their own server. It needs no database. */
export function withProof(env: Env, listener: RequestListener): RequestListener {
  return (request, response) => {
    const key = request.url?.startsWith(PROOF_PATH) && readIfPresent(env.folder.agentKey);
    if (!key) return listener(request, response);
    const { localAddress, localPort } = request.socket;
    const challenge = String(request.url).slice(PROOF_PATH.length);
    const places = [serverEnd(localAddress, localPort), ...proxyAddress(env, localPort)];
    const proofs = places.map((place) => serverProof(key, challenge, place));
    response.writeHead(204, { [PROOF_HEADER]: proofs.join(), "cache-control": "no-store" }).end();
  };
}
