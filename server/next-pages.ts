import type { Server } from "node:http";
import { createRequire } from "node:module";
import { PACKAGE_ROOT } from "@/local/package-root";
import type { PageHandler } from "./transport/http/pages";

type CreateNext = typeof import("next").default;

/** Next.js serves the pages only, and is loaded for the first of them, so that the API is up sooner. */
export function nextPages(httpServer: Server): PageHandler {
  process.env.NEXT_TELEMETRY_DISABLED = "1";
  const dev = process.env.NODE_ENV === "development";
  if (!dev) Object.assign(process.env, { NODE_ENV: "production" });
  let prepared: Promise<PageHandler> | undefined;

  async function prepare(): Promise<PageHandler> {
    const createNext: CreateNext = createRequire(import.meta.url)("next");
    const next = createNext({ dev, dir: PACKAGE_ROOT, httpServer });
    await next.prepare();
    return next.getRequestHandler();
  }

  return async (request, response) => {
    prepared ??= prepare();
    await (await prepared)(request, response);
  };
}
