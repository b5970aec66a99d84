import { existsSync, readFileSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { join } from "node:path";
import { VERSION } from "@/local/build";
import { PACKAGE_ROOT } from "@/local/package-root";
import { RequestError } from "@/server/protocol/request-error";

/** Read once, at the start: a later build in the same folder may be of another version than this server. */
export function smallCommandDownload(): (request: IncomingMessage, response: ServerResponse) => void {
  const file = join(PACKAGE_ROOT, "dist", "cli.tgz");
  const tarball = existsSync(file) ? readFileSync(file) : undefined;
  return ({ method }, response) => {
    if (method !== "GET" && method !== "HEAD") throw new RequestError("not_found", "Download this with GET.");
    if (!tarball) {
      const message =
        "This server was started without its command. Run `npm run build` there, and restart it.";
      throw new RequestError("not_found", message);
    }
    response.writeHead(200, {
      "content-type": "application/gzip",
      "content-length": tarball.length,
      "content-disposition": `attachment; filename="countersign-${VERSION}.tgz"`,
      // The address outlasts an upgrade, and npm with `prefer-offline` installs whatever it was allowed to keep.
      "cache-control": "no-store",
    });
    response.end(tarball);
  };
}
