import { setTimeout as sleep } from "node:timers/promises";
import type { App } from "@/server/engine/app";
import { actorOf } from "@/server/engine/calls/caller";
import { randomSecret } from "@/server/engine/secrets";
import { createFirstAdmin } from "@/server/features/accounts/first-start";
import { createAuth } from "@/server/features/accounts/sign-in";
import { itemPath } from "@/server/features/escalation/wire/inbox";
import type { RunView } from "@/server/features/runs/wire";
import { identify } from "@/server/transport/http/identify";
import { apiFor, type Callers } from "./agents/api";
import { ADAM, AGENT_NAME, CONVENTIONS, PROJECT } from "./content/cast";
import { ERASURE } from "./content/erasure-plan";
import { PRICES } from "./content/prices";
import { SIGNING_KEY } from "./content/signing-key";
import type { PlanStory } from "./content/story";
import { writeHistory } from "./history/write-history";

const LONGEST_STORY_MS = 60_000;

/** Adam signs in as anyone does, with a password that is then forgotten. */
async function signInAdam(app: App) {
  const account = { ...ADAM, password: randomSecret() };
  await createFirstAdmin(app, account);
  const auth = createAuth(app);
  const { headers } = await auth.api.signInEmail({ body: account, returnHeaders: true });
  const cookie = headers
    .getSetCookie()
    .map((line) => line.split(";")[0])
    .join("; ");
  const person = await identify(app, auth, { cookie });
  if (person?.kind !== "person") throw new Error("Adam could not sign in.");
  return { cookie, person };
}

/** The built-in planner and the reviewer go through a story's rounds by themselves. */
async function playRounds(
  { agent }: Callers,
  { title, anchor }: PlanStory,
  scope: "plan" | "full",
): Promise<RunView> {
  const { id } = await agent.runs.create({ scope, title, anchor, builtin: "planning" });
  for (const until = Date.now() + LONGEST_STORY_MS; Date.now() < until; await sleep(50)) {
    const run = await agent.runs.get({ id });
    if (run.approved_revision || run.attention) return run;
  }
  throw new Error(`The review of “${title}” did not finish.`);
}

/** All that has happened by the time that the visitor arrives. */
export async function seedDemo(app: App) {
  const { cookie, person } = await signInAdam(app);
  const [project_id = ""] = person.roles.keys();
  const adam = apiFor(app, person);
  await adam.projects.rename({ project_id, name: PROJECT });
  await adam.settings.update({
    project_id,
    conventions: CONVENTIONS,
    escalation_chain: [person.id],
    spot_check_percent: 30,
  });
  const { id, name } = await adam.keys.create({ project_id, name: AGENT_NAME });
  const key = { kind: "key", id, name, project_id, person_id: null } as const;
  const callers = { adam, agent: apiFor(app, key) };

  const [approved, parked, tree] = await Promise.all([
    playRounds(callers, PRICES, "plan"),
    playRounds(callers, SIGNING_KEY, "plan"),
    playRounds(callers, ERASURE, "full"),
    writeHistory(app, await app.access.project(project_id), { adam: actorOf(person), agent: actorOf(key) }),
  ]);
  const [alarm] = (await adam.inbox.list({ run_id: parked.id })).items;
  const places = {
    approved: `/runs/${approved.id}`,
    alarm: alarm ? itemPath(alarm) : "/",
    tree: `/runs/${tree.id}`,
  };
  return { cookie, callers, places, treeId: tree.id, project_id };
}
