import type { PersonRef } from "@/server/protocol/actor";
import type { DecisionContext } from "@/server/protocol/decision-context";
import { workOf } from "@/server/protocol/work/state";
import type { Run } from "./state";

/** The people whose agents' work this is. The first is the one that the run is named for. */
export function ownersOf(run: Run): PersonRef[] {
  return [...(run.owner ? [run.owner] : []), ...workOf(run).other_owners];
}

export function addOwners(context: DecisionContext, people: PersonRef[]): void {
  const unknown = new Map(people.map((person) => [person.id, person]));
  for (const { id } of ownersOf(context.run)) unknown.delete(id);
  if (unknown.size > 0) context.follow({ type: "owners_added", owners: [...unknown.values()] });
}

/** To send their agent's refused work again, under another name, does not let its owners overrule that refusal. */
export function barOwnersOfRefused(context: DecisionContext, owners: PersonRef[]): void {
  if (!context.given.settings.allow_own_signature) addOwners(context, owners);
}
