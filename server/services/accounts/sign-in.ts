import { betterAuth } from "better-auth";
import { prismaAdapter } from "better-auth/adapters/prisma";
import { log } from "@/server/log";
import type { App } from "@/server/services/context";

const SESSION_DAYS = 30;

export function createAuth(app: App) {
  return betterAuth({
    baseURL: app.url,
    secret: app.secret,
    database: prismaAdapter(app.db.prisma, { provider: "postgresql" }),
    emailAndPassword: { enabled: true, disableSignUp: true },
    // A fixed life, so that checking a session writes nothing.
    session: { expiresIn: SESSION_DAYS * 86_400, disableSessionRefresh: true },
    rateLimit: { enabled: false },
    telemetry: { enabled: false },
    logger: { log: (level, message) => log[level === "error" ? "warn" : "debug"](message) },
    advanced: {
      cookiePrefix: "countersign",
      useSecureCookies: app.url.startsWith("https:"),
      // The server checks the origin of every call itself, by a rule that also lets scripts sign in.
      disableCSRFCheck: true,
    },
  });
}

export type Auth = ReturnType<typeof createAuth>;
