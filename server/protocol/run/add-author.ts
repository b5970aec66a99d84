import type { DecisionContext } from "@/server/protocol/decision-context";
import { familyOf } from "@/server/protocol/review/families";
import type { AuthorInput } from "./inputs";

/** A user can change their agent's model in the middle of a run. No family that has had a part in it may judge it. */
export function addAuthor(context: DecisionContext, author: AuthorInput | null | undefined): void {
  const known = context.run.author.family?.split("+") ?? [];
  const all = new Set([...known, ...(familyOf(author ?? {})?.split("+") ?? [])]);
  if (all.size > known.length) context.follow({ type: "author_added", family: [...all].sort().join("+") });
}
