import { existsSync } from "node:fs";
import { endLogin, readableLogin } from "@/cli/login/earlier-login";
import { note, print } from "@/cli/output/terminal";
import { connectionOf } from "@/local/connection";
import { dataFolder } from "@/local/data-folder";
import { deleteLogin } from "@/local/login";

export async function logout(): Promise<number> {
  if (!existsSync(dataFolder().login)) {
    print("You are not logged in.");
    return 0;
  }
  const login = readableLogin();
  const isRevoked = login && (await endLogin(login));
  deleteLogin();
  if (!isRevoked) {
    note("The login is deleted here, but its key works until you revoke it under Your account.");
    return 2;
  }
  print(`Logged out of ${connectionOf(login).url}. This device's key is revoked.`);
  print("The hooks stay installed. To take them out: countersign setup --remove");
  return 0;
}
