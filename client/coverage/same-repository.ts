import { type Checkout, readConfig } from "@/client/evidence/checkout";
import { sizesOf } from "@/client/evidence/trees";
import type { CheckoutFacts } from "@/server/protocol/work/evidence";
import { remoteName } from "@/server/protocol/work/remote-name";

/**
 * Tells which places are this repository, since checks that passed in another say nothing here. A fork or another
 * address of it is known by a commit that both have.
 */
export async function sameRepository(checkout: Checkout, places: CheckoutFacts[]) {
  if (places.length === 0) return () => false;
  const [config, commits] = await Promise.all([
    readConfig(checkout),
    sizesOf(checkout, [...new Set(places.flatMap(({ commit }) => commit ?? []))]),
  ]);
  const names = new Set(
    [
      checkout.root,
      ...[...config].flatMap(([key, address]) => (/^remote\..+\.url$/.test(key) ? address : [])),
      ...places.flatMap(({ repository, commit }) => (commit && commits.has(commit) ? repository : [])),
    ].map(remoteName),
  );
  return ({ repository }: CheckoutFacts) => names.has(remoteName(repository));
}
