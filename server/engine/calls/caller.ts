import type { App } from "@/server/engine/app";
import type { Key, Project } from "@/server/engine/store/access";
import type { Idempotency } from "@/server/engine/store/saved-answers";
import { type Actor, type PersonRef, type Role, roleCovers } from "@/server/protocol/actor";
import { ROOT } from "@/server/protocol/ids";
import { forbid, RequestError } from "@/server/protocol/request-error";
import type { Run } from "@/server/protocol/run/state";

export type Person = {
  kind: "person";
  id: string;
  name: string;
  email: string;
  roles: Map<string, Role>;
  session_id: string;
};
export type KeyHolder = Key & { kind: "key" };
/** `id` and `name` are those of the key that the token descends from. */
export type TokenHolder = Omit<KeyHolder, "kind"> & { kind: "token"; run_id: string; trace: number };
export type Agent = KeyHolder | TokenHolder;
/** Whoever has a read-only link to one run. */
export type LinkHolder = Omit<Key, "person_id"> & { kind: "link"; run_id: string };
export type Caller = Person | Agent | LinkHolder;

export function isAgent(caller: Caller): caller is Agent {
  return caller.kind === "key" || caller.kind === "token";
}

export type Ctx<Who extends Caller = Caller> = {
  app: App;
  caller: Who;
  /** What the procedure asks of a person, in the project that the call touches. */
  role: Role;
  idempotency: Idempotency | null;
  signal: AbortSignal | undefined;
};

export function actorOf({ kind, id, name }: Caller): Actor {
  return { kind: kind === "person" ? "person" : "agent", id, name };
}

/** The person whose personal key is calling. */
export function personBehind(caller: Caller, { members }: Project): PersonRef | undefined {
  const member = isAgent(caller) ? members.find(({ id }) => id === caller.person_id) : undefined;
  return member && { id: member.id, name: member.name };
}

export function mayDecide(caller: Caller, projectId: string): boolean {
  return caller.kind === "person" && roleCovers(caller.roles.get(projectId), "reviewer");
}

export function notFound(what: string): RequestError {
  return new RequestError(
    "not_found",
    `There is no such ${what}. Check the id, and that your credential is for its project.`,
  );
}

/** Another project's things get a 404, so that the caller cannot tell that they exist. */
export function authorizeProject({ caller, role }: Ctx, projectId: string, what = "project"): void {
  if (caller.kind !== "person") {
    if (caller.project_id !== projectId) throw notFound(what);
    return;
  }
  const held = caller.roles.get(projectId);
  if (!held) throw notFound(what);
  if (!roleCovers(held, role))
    forbid(`This needs the ${role} role, and yours is ${held}. Ask one of the project's admins.`);
}

export function authorizeRun(ctx: Ctx, run: Run): void {
  authorizeProject(ctx, run.project_id, "run");
  const { caller } = ctx;
  if (caller.kind === "link" && caller.run_id !== run.id) throw notFound("run");
  if (caller.kind === "token" && (caller.run_id !== run.id || caller.trace !== ROOT))
    forbid("This token reaches only its own trace. Use the project's key for the run itself.");
}

/** The one project named, or all in which the caller may do this. */
export function projectsOf(ctx: Ctx, named?: string | null): string[] {
  const { caller, role } = ctx;
  if (named) {
    authorizeProject(ctx, named);
    return [named];
  }
  if (caller.kind !== "person") return [caller.project_id];
  return [...caller.roles].flatMap(([id, held]) => (roleCovers(held, role) ? id : []));
}

/** The project named, or the caller's first. */
export function projectOf(ctx: Ctx, named?: string | null): string {
  const [first] = projectsOf(ctx, named);
  if (!first) forbid(`This needs the ${ctx.role} role in a project. Ask an admin.`);
  return first;
}
