import { setTimeout as sleep } from "node:timers/promises";
import { itemPath } from "@/server/protocol/wire/inbox";
import type { RunView } from "@/server/protocol/wire/run-views";
import { createFirstAdmin } from "@/server/services/accounts/first-start";
import { identify } from "@/server/services/accounts/identify";
import { randomSecret } from "@/server/services/accounts/secrets";
import { createAuth } from "@/server/services/accounts/sign-in";
import { type App, actorOf } from "@/server/services/context";
import { apiFor, type Cast } from "./agents/api";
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
  { agent }: Cast,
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
export async function setScene(app: App) {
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
  const key = { kind: "key", id, name, project_id } as const;
  const cast = { adam, agent: apiFor(app, key) };

  const [approved, parked, tree] = await Promise.all([
    playRounds(cast, PRICES, "plan"),
    playRounds(cast, SIGNING_KEY, "plan"),
    playRounds(cast, ERASURE, "full"),
    writeHistory(app, await app.access.project(project_id), { adam: actorOf(person), agent: actorOf(key) }),
  ]);
  const [alarm] = (await adam.inbox.list({ run_id: parked.id })).items;
  const places = {
    approved: `/runs/${approved.id}`,
    alarm: alarm ? itemPath(alarm) : "/",
    tree: `/runs/${tree.id}`,
  };
  return { cookie, cast, places, treeId: tree.id, project_id };
}
