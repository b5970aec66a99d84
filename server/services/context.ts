import type { LRUCache } from "lru-cache";
import type { Env } from "@/server/env";
import type { Models } from "@/server/models/types";
import { type Actor, type Role, roleCovers } from "@/server/protocol/actor";
import { ROOT } from "@/server/protocol/ids";
import { Refusal } from "@/server/protocol/refusal";
import type { Run } from "@/server/protocol/run/state";
import type { NewJob } from "@/server/store/queue";
import type { Attempt } from "@/server/store/receipts";
import type { Store } from "@/server/store/store";

/** Lets a commit hand its jobs straight to this process's worker. */
export interface JobSlots {
  /** Marks the jobs that can start at once as claimed, and holds a slot for each. */
  claim(jobs: NewJob[]): void;
  settle(jobs: NewJob[], committed: boolean): void;
}

export type App = Store & {
  env: Env;
  /** The address in links. */
  url: string;
  secret: string;
  models: Models;
  slots: JobSlots;
  /** This server's latest review of each text, by the key that its refusal would have. */
  latestReviews: LRUCache<string, { underWay: Promise<unknown> | null }>;
};

export type Person = { kind: "person"; id: string; name: string; email: string; roles: Map<string, Role> };
export type KeyHolder = { kind: "key"; id: string; name: string; project_id: string };
/** `id` and `name` are those of the key that the token descends from. */
export type TokenHolder = Omit<KeyHolder, "kind"> & { kind: "token"; run_id: string; trace: number };
export type Agent = KeyHolder | TokenHolder;
/** Whoever has a read-only link to one run. */
export type LinkHolder = Omit<KeyHolder, "kind"> & { kind: "link"; run_id: string };
export type Caller = Person | Agent | LinkHolder;

export function isAgent(caller: Caller): caller is Agent {
  return caller.kind === "key" || caller.kind === "token";
}

export type Ctx<Who extends Caller = Caller> = {
  app: App;
  caller: Who;
  /** What the procedure asks of a person, in the project that the call touches. */
  role: Role;
  attempt: Attempt | null;
  signal: AbortSignal | undefined;
};

export function actorOf({ kind, id, name }: Caller): Actor {
  return { kind: kind === "person" ? "person" : "agent", id, name };
}

export function notFound(what: string): Refusal {
  return new Refusal(
    "not_found",
    `There is no such ${what}. Check the id, and that your credential is for its project.`,
  );
}

/** Another project's things do not exist, as far as the caller can tell. */
export function admitToProject({ caller, role }: Ctx, projectId: string, what = "project"): void {
  if (caller.kind !== "person") {
    if (caller.project_id !== projectId) throw notFound(what);
    return;
  }
  const held = caller.roles.get(projectId);
  if (!held) throw notFound(what);
  if (!roleCovers(held, role)) {
    throw new Refusal(
      "forbidden",
      `This needs the ${role} role, and yours is ${held}. Ask one of the project's admins.`,
    );
  }
}

export function admitToRun(ctx: Ctx, run: Run): void {
  admitToProject(ctx, run.project_id, "run");
  const { caller } = ctx;
  if (caller.kind === "link" && caller.run_id !== run.id) throw notFound("run");
  if (caller.kind === "token" && (caller.run_id !== run.id || caller.trace !== ROOT)) {
    throw new Refusal(
      "forbidden",
      "This token reaches only its own trace. Use the project's key for the run itself.",
    );
  }
}

/** The one project named, or all in which the caller may do this. */
export function projectsOf(ctx: Ctx, named?: string | null): string[] {
  const { caller, role } = ctx;
  if (named) {
    admitToProject(ctx, named);
    return [named];
  }
  if (caller.kind !== "person") return [caller.project_id];
  return [...caller.roles].flatMap(([id, held]) => (roleCovers(held, role) ? id : []));
}

/** The project named, or the caller's first. */
export function projectOf(ctx: Ctx, named?: string | null): string {
  const [first] = projectsOf(ctx, named);
  if (!first) throw new Refusal("forbidden", `This needs the ${ctx.role} role in a project. Ask an admin.`);
  return first;
}
