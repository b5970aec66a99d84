import type { IncomingMessage } from "node:http";
import { VERSION } from "@/local/build";
import { RequestError } from "@/server/protocol/request-error";
import { fitOf, isVersion, misfitText, VERSION_HEADER } from "@/server/protocol/versions";

/** Refuses a command that does not fit this server. A program that sends no version is not asked for one. */
export function requireFit({ headers }: IncomingMessage, url: string): void {
  const command = headers[VERSION_HEADER];
  if (command === undefined) return;
  if (!isVersion(command))
    throw new RequestError("bad_input", `Countersign-Version must be like ${VERSION}, or be left out.`);
  const fit = fitOf(command, VERSION);
  if (fit === "too_new" || fit === "too_old")
    throw new RequestError("version_mismatch", misfitText(command, VERSION, url));
}
