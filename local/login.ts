import { existsSync, rmSync } from "node:fs";
import { dataFolder } from "./data-folder";
import { readJsonFile, writeJsonFile } from "./json-file";

// Not in the settings: a server on this machine would take their address and key for its own.

/** `own`: the server is the one that uses this data folder. */
export type Login = { url: string; key: string; own: boolean };

export function readLogin(folder = dataFolder()): Login | undefined {
  if (!existsSync(folder.login)) return undefined;
  const damaged = (cause?: unknown) =>
    new Error(`Cannot read ${folder.login}. Run \`countersign login URL\` again.`, { cause });
  let saved: Partial<Login> | null | undefined;
  try {
    saved = readJsonFile(folder.login);
  } catch (error) {
    // The parser's own message would quote the key.
    throw damaged((error as NodeJS.ErrnoException).code);
  }
  const { url = "", key, own } = saved ?? {};
  if (!/^https?:\/\//.test(url) || !URL.canParse(url) || !key || typeof key !== "string") throw damaged();
  return { url: new URL(url).origin, key, own: own === true };
}

export const saveLogin = (login: Login) => writeJsonFile(dataFolder().login, login);

export const deleteLogin = () => rmSync(dataFolder().login, { force: true });
