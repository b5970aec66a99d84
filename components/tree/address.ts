import { parseAsInteger, parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import type { RunView } from "@/server/features/runs/wire";
import { TraceStatus } from "@/server/protocol/trace/records";

export const FILTERS = ["blocking", "needs_person", "open", ...TraceStatus.options] as const;
export type Filter = (typeof FILTERS)[number];

/** What the address holds about one run's tree. */
export const TREE_VIEW = {
  trace: parseAsString,
  part: parseAsString,
  find: parseAsString.withDefault(""),
  show: parseAsStringLiteral(FILTERS),
  at: parseAsInteger,
};

export function useTreeView() {
  return useQueryStates(TREE_VIEW);
}

/** The earlier sequence that the address asks for, or nothing for the present. */
export function pastSequence(at: number | null, run: RunView): number | undefined {
  return at !== null && at >= 1 && at < run.sequence ? at : undefined;
}
