import { sign } from "./sign";

export const RECOVERY_MINUTES = 15;

/**
 * The command cannot open the embedded database beside a running server, so it proves the operator's authority
 * by signing with the server's secret. The server checks a token by making the same one again.
 */
export function recoveryToken(secret: string, email: string, issuedAt: number): string {
  const claim = `${Buffer.from(email.toLowerCase()).toString("base64url")}.${issuedAt}`;
  return `recover.${claim}.${sign(secret, "recover account", claim)}`;
}

/** What a token says, unchecked. */
export function recoveryClaim(token: string): { email: string; issuedAt: number } | null {
  const [, email, issuedAt] = /^recover\.([\w-]+)\.(\d{1,15})\./.exec(token) ?? [];
  return email ? { email: Buffer.from(email, "base64url").toString(), issuedAt: Number(issuedAt) } : null;
}
