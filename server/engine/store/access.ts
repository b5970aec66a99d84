import { LRUCache } from "lru-cache";
import type { Database } from "@/server/db/database";
import type { Role } from "@/server/protocol/actor";
import { badField } from "@/server/protocol/request-error";
import { ProjectSettings } from "@/server/protocol/settings";

export type Member = { id: string; name: string; email: string; role: Role };
export type Project = { id: string; name: string; settings: ProjectSettings; members: Member[] };
/** `person_id` is set for a personal key. */
export type Key = { id: string; name: string; project_id: string; person_id: string | null };
export const KEY_FIELDS = { id: true, name: true, project_id: true, person_id: true } as const;

/** How long a replica that missed the `access` signal may use what it has cached. */
const TRUSTED_MS = 2000;

/** Projects, keys and sessions, as every call needs them. Checking one writes nothing. */
export class Access {
  private readonly recent = new LRUCache<string, Promise<unknown>>({ max: 5000, ttl: TRUSTED_MS });

  constructor(private readonly db: Database) {}

  forgetAll(): void {
    this.recent.clear();
  }

  /** What was not found is not remembered, so that a new key or session works at once. */
  remember<T>(name: string, load: () => Promise<T | null>): Promise<T | null> {
    const known = this.recent.get(name);
    if (known) return known as Promise<T | null>;
    const loading = load();
    this.recent.set(name, loading);
    const forget = () => this.recent.peek(name) === loading && this.recent.delete(name);
    loading.then((value) => value ?? forget(), forget);
    return loading;
  }

  key(where: { hash: string } | { id: string }): Promise<Key | null> {
    return this.remember(`key ${"id" in where ? where.id : where.hash}`, () =>
      this.db.prisma.agentKey.findUnique({
        where: { ...where, revoked_at: null },
        select: KEY_FIELDS,
      }),
    );
  }

  async project(id: string): Promise<Project> {
    const project = await this.remember(`project ${id}`, () => this.loadProject(id));
    if (!project) throw new Error(`Project ${id} is missing.`);
    return project;
  }

  private async loadProject(id: string): Promise<Project | null> {
    const row = await this.db.prisma.project.findUnique({
      where: { id },
      include: { memberships: { include: { user: true }, orderBy: { created_at: "asc" } } },
    });
    if (!row) return null;
    const members = row.memberships.map(
      ({ user: { id, name, email }, role }) => ({ id, name, email, role }) as Member,
    );
    return { id, name: row.name, settings: ProjectSettings.parse(JSON.parse(row.settings)), members };
  }
}

/** Who an alarm reaches, in order: the project's chain, as far as they may still decide, or else its admins. */
export function escalationChain({ settings, members }: Project): Member[] {
  const chain = settings.escalation_chain.flatMap(
    (id) => members.find((member) => member.id === id && member.role !== "viewer") ?? [],
  );
  return chain.length > 0 ? chain : members.filter(({ role }) => role === "admin");
}

/** The member with this id or email address, if they may decide. */
export function deciderIn({ members }: Project, named: string | null): Member | undefined {
  return members.find(
    ({ id, email, role }) => role !== "viewer" && (id === named || email === named?.toLowerCase()),
  );
}

export function requireDecider(project: Project, named: string): Member {
  const member = deciderIn(project, named);
  if (!member) throw badField(["to"], "Name a reviewer or an admin of this project, by id or email address.");
  return member;
}
