import type { App } from "@/server/engine/app";
import type { Caller, Person } from "@/server/engine/calls/caller";
import type { Auth } from "@/server/features/accounts/sign-in";
import { holderOfToken, TOKEN_PREFIX } from "@/server/features/traces/tokens";
import type { Role } from "@/server/protocol/actor";
import { sha256 } from "@/server/protocol/digest";

export type Credentials = { authorization?: string | undefined; cookie?: string | undefined };

/** Who is calling. Whoever sends a bearer credential is an agent, whatever cookie comes with it. */
export async function identify(
  app: App,
  auth: Auth,
  { authorization, cookie }: Credentials,
): Promise<Caller | null> {
  const secret = /^Bearer +(\S+)$/i.exec(authorization ?? "")?.[1];
  if (secret?.startsWith(TOKEN_PREFIX)) return holderOfToken(app, secret);
  if (secret) {
    const key = await app.access.key({ hash: sha256(secret) });
    return key && { kind: "key", ...key };
  }
  return cookie
    ? app.access.remember(`session ${sha256(cookie)}`, () => personWith(app, auth, cookie))
    : null;
}

async function personWith(app: App, auth: Auth, cookie: string): Promise<Person | null> {
  const session = await auth.api.getSession({ headers: new Headers({ cookie }) });
  if (!session) return null;
  const { id, name, email } = session.user;
  const memberships = await app.db.prisma.membership.findMany({
    where: { user_id: id },
    orderBy: { project_id: "asc" },
  });
  const roles = new Map(memberships.map(({ project_id, role }) => [project_id, role as Role]));
  return { kind: "person", id, name, email, roles, session_id: session.session.id };
}
