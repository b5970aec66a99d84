import type { BetterAuthOptions } from "better-auth";
import { prismaAdapter } from "better-auth/adapters/prisma";
import type { App } from "@/server/engine/app";
import { log } from "@/server/log";

const SESSION_DAYS = 30;

/** What signing in by password and by an identity provider share, so that both make the same sessions. */
export function authOptions(app: App) {
  return {
    baseURL: app.url,
    secret: app.secret,
    database: prismaAdapter(app.db.prisma, { provider: "postgresql" }),
    // A fixed life, so that checking a session writes nothing.
    session: { expiresIn: SESSION_DAYS * 86_400, disableSessionRefresh: true },
    // Its own limit counts successes too.
    rateLimit: { enabled: false },
    telemetry: { enabled: false },
    logger: { log: (level, message) => log[level === "error" ? "warn" : "debug"](message) },
    advanced: {
      cookiePrefix: "countersign",
      useSecureCookies: app.url.startsWith("https:"),
      // The server checks the origin of every call itself, by a rule that also lets scripts sign in.
      disableCSRFCheck: true,
    },
  } satisfies BetterAuthOptions;
}
