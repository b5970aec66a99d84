import { isBarredOwner, NEEDS_SIGNER } from "@/server/protocol/run/own-work";
import { ownersOf } from "@/server/protocol/run/owners";
import { isOutage } from "@/server/protocol/run/records";
import type { Attention, Run } from "@/server/protocol/run/state";
import { deciderIn, escalationChain, type Project } from "./access";

/** `first_owner_id` is set where the item goes to the run's owner, ahead of the chain. */
export type FirstHolder = { owner_id: string | null; first_owner_id: string | null };

/** Who a new item goes to. With nobody, it is in everyone's list. */
export function firstHolder(run: Run, { to, reason }: Attention, project: Project): FirstHolder {
  if (to) return { owner_id: to, first_owner_id: null };
  const canSettle = ({ id }: { id: string }) =>
    !(NEEDS_SIGNER.includes(reason) && isBarredOwner(run, project.settings, id));
  const [first] = ownersOf(run);
  // An outage's alarm is the whole project's.
  if (first && !isOutage(reason) && deciderIn(project, first.id) && canSettle(first))
    return { owner_id: first.id, first_owner_id: first.id };
  return { owner_id: escalationChain(project).find(canSettle)?.id ?? null, first_owner_id: null };
}
