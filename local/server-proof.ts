import { sign } from "./sign";

// Any program can take the server's port while it is down. So before a connection carries anything else, the
// server signs a fresh challenge with the data folder's agent key, which both sides can read.

export const PROOF_PATH = "/api/proof?challenge=";
export const PROOF_HEADER = "countersign-proof";

/** The server's end of a connection. Through a relay, the two sides see different ends. */
export function serverEnd(address = "", port = 0): string {
  return `${address.replace(/^::ffff:/, "")} ${port}`;
}

/** `place` is where the server was reached, so that a proof fetched from elsewhere is of no use. */
export function serverProof(key: string, challenge: string, place: string): string {
  return sign(key, "server proof", `${place}\0${challenge}`);
}
