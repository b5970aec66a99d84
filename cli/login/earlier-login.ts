import { note } from "@/cli/output/terminal";
import { hasCode } from "@/client/error";
import { connectionOf } from "@/local/connection";
import { type Login, readLogin } from "@/local/login";
import { messageOf } from "@/server/protocol/text";
import { revokeKey, serverOf } from "./calls";

/** A damaged file counts as none, so that logging in or out replaces it. */
export function readableLogin(): Login | undefined {
  try {
    return readLogin();
  } catch {
    return undefined;
  }
}

/** False, with a word on what to do, where the key may still work. */
export async function endLogin(login: Login): Promise<boolean> {
  try {
    await revokeKey(await serverOf(login));
  } catch (error) {
    if (hasCode(error, "unauthorized")) return true;
    note(
      `This device's old key could not be revoked. ${messageOf(error)} Revoke it at ${connectionOf(login).url}/settings?tab=account`,
    );
    return false;
  }
  return true;
}
