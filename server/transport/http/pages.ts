import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Caller } from "@/server/engine/calls/caller";

export type PageHandler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

const ASSET = /^\/(_next\/static\/|__nextjs|[\w-]+\.(svg|ico|png|webmanifest|txt)$)/;
const PUBLIC_PAGE = /^\/(sign-in|welcome|acknowledge|share\/[\w-]+)$/;

function contentSecurityPolicy(nonce: string): string {
  const hotReload = process.env.NODE_ENV === "development" ? " 'unsafe-eval'" : "";
  return [
    "default-src 'self'",
    `script-src 'self' 'nonce-${nonce}'${hotReload}`,
    // Virtual lists and diagrams position things with inline styles, which can load nothing remote here.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");
}

export async function servePage(
  pages: PageHandler,
  { request, response, url }: { request: IncomingMessage; response: ServerResponse; url: URL },
  identify: () => Promise<Caller | null>,
): Promise<void> {
  const policy = contentSecurityPolicy(randomBytes(16).toString("base64"));
  // Next.js takes the nonce for its own scripts from the request's copy.
  request.headers["content-security-policy"] = policy;
  response.setHeader("content-security-policy", policy);
  response.setHeader("referrer-policy", "same-origin");
  if (ASSET.test(url.pathname) || PUBLIC_PAGE.test(url.pathname) || (await identify())?.kind === "person") {
    return pages(request, response);
  }
  response
    .writeHead(302, { location: `/sign-in?next=${encodeURIComponent(url.pathname + url.search)}` })
    .end();
}
