import { betterAuth } from "better-auth";
import type { App } from "@/server/engine/app";
import { recordForAccount } from "@/server/features/team/audit-log";
import { RequestError } from "@/server/protocol/request-error";
import { authOptions } from "./auth-options";
import { type Guess, limitGuesses } from "./limit-guesses";
import { passwordHashOf } from "./people";

export function createAuth(app: App) {
  return betterAuth({ ...authOptions(app), emailAndPassword: { enabled: true, disableSignUp: true } });
}

export type Auth = ReturnType<typeof createAuth>;

const STRANGER = { id: null, name: "Someone" };

/** Returns the answer that sets the session's cookie. */
export async function signInWithPassword(
  app: App,
  auth: Auth,
  attempt: Guess & { password: string },
): Promise<Response> {
  const { prisma } = app.db;
  const { email, password, address } = attempt;

  async function check(): Promise<Response | null> {
    const hash = await passwordHashOf(prisma, email);
    const answer = await auth.api.signInEmail({ body: { email, password }, asResponse: true });
    if (answer.status === 401) return null;
    if (!answer.ok) throw new Error(`Signing in failed with ${answer.status}.`);
    if ((await passwordHashOf(prisma, email)) === hash) return answer;
    // The password was replaced while it was being checked, which ended every session but this one.
    await prisma.session.deleteMany({ where: { token: (await answer.json()).token } });
    return null;
  }

  const answer = await limitGuesses(app, attempt, check);
  const user = await prisma.user.findUnique({ where: { email } });
  if (user && answer) {
    await recordForAccount(prisma, user.id, "signed_in", `signed in with a password from ${address}`);
    return answer;
  }
  const detail = `gave a wrong password for ${email} from ${address}`;
  if (user) await recordForAccount(prisma, user.id, "sign_in_failed", detail, STRANGER);
  throw new RequestError("unauthorized", "That email and password do not match an account.");
}
