import type { IncomingMessage, ServerResponse } from "node:http";
import { z } from "zod";
import type { App } from "@/server/engine/app";
import { type Auth, signInWithPassword } from "@/server/features/accounts/sign-in";
import { OIDC, singleSignOn } from "@/server/features/accounts/single-sign-on";
import { Email } from "@/server/features/team/wire";
import { describeIssues, issuesOf } from "@/server/protocol/fields";
import { badField, RequestError } from "@/server/protocol/request-error";
import { addressOf, forwarded } from "./client-address";
import { PUBLIC_BYTES, readJson } from "./read-json";

type Call = { app: App; auth: Auth; request: IncomingMessage; url: URL };

const PasswordBody = z.object({ email: Email, password: z.string().max(128) });
const SingleSignOnBody = z.object({ next: z.string().max(2000).default("/") });

/** The only routes of better-auth that are served, each with only the fields named here. */
const ROUTES: Record<string, (call: Call) => Promise<Response>> = {
  async "POST /api/auth/sign-in/email"(call) {
    const body = await bodyOf(call, PasswordBody);
    return signInWithPassword(call.app, call.auth, { ...body, address: addressOf(call) });
  },

  async "POST /api/auth/sign-out"(call) {
    const answer = await call.auth.api.signOut({ headers: headersOf(call), asResponse: true });
    call.app.changes.signal("access");
    return answer;
  },

  async "POST /api/auth/sign-in/oidc"(call) {
    const { app } = call;
    const next = URL.parse((await bodyOf(call, SingleSignOnBody)).next, app.url);
    if (!next?.href.startsWith(`${app.url}/`))
      throw badField(["next"], "`next` must be a page of this server.");
    const body = { provider: OIDC, callbackURL: next.href, disableRedirect: true };
    const answer = await singleSignOn(app).api.signInSocial({ body, asResponse: true });
    if (answer.ok) return answer;
    throw new RequestError(
      "unavailable",
      "The identity provider did not answer. Try again, or check COUNTERSIGN_OIDC_ISSUER.",
    );
  },

  async "GET /api/auth/callback/oidc"(call) {
    const { app, url } = call;
    return singleSignOn(app).handler(
      new Request(app.url + url.pathname + url.search, { headers: headersOf(call) }),
    );
  },
};

export async function serveAuth(
  app: App,
  auth: Auth,
  request: IncomingMessage,
  response: ServerResponse,
  url: URL,
) {
  const route = ROUTES[`${request.method} ${url.pathname}`];
  if (!route)
    throw new RequestError(
      "not_found",
      "Sign in with POST /api/auth/sign-in/email. Accounts are made by invitation.",
    );
  const call = { app, auth, request, url };
  const answer = await route(call);

  // With an https COUNTERSIGN_URL, better-auth has marked them already.
  const secure = forwarded(call, "proto") === "https" && !app.url.startsWith("https:") ? "; Secure" : "";
  const cookies = answer.headers.getSetCookie().map((cookie) => cookie + secure);
  const headers = {
    ...Object.fromEntries(answer.headers),
    "set-cookie": cookies,
    "cache-control": "no-store",
  };
  response.writeHead(answer.status, headers).end(await answer.text());
}

async function bodyOf<Body>({ request }: Call, schema: z.ZodType<Body>): Promise<Body> {
  const parsed = schema.safeParse((await readJson(request, PUBLIC_BYTES)) ?? {});
  if (parsed.success) return parsed.data;
  const issues = issuesOf(parsed.error);
  throw new RequestError("bad_input", describeIssues(issues), issues);
}

function headersOf(call: Call): Headers {
  return new Headers({ cookie: call.request.headers.cookie ?? "", "x-forwarded-for": addressOf(call) });
}
