import { note } from "@/cli/output/terminal";
import { startIfDown } from "@/cli/start-if-down";
import { hasCode } from "@/client/error";
import { createClient } from "@/client/index";
import { connectionOf } from "@/local/connection";
import { type Login, readLogin } from "@/local/login";
import { messageOf } from "@/server/protocol/text";
import { revokeKey } from "./calls";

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
  const server = connectionOf(login);
  try {
    if (login.own) await startIfDown(createClient({ url: server.url }));
    await revokeKey(connectionOf(login));
  } catch (error) {
    if (hasCode(error, "unauthorized")) return true;
    note(
      `This device's old key could not be revoked. ${messageOf(error)} Revoke it at ${server.url}/settings?tab=account`,
    );
    return false;
  }
  return true;
}
