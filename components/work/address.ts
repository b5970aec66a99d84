import { parseAsInteger, parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import type { Place } from "@/server/protocol/work/place";

/** What the address holds about the change on screen: a run's, or a sub-agent's. */
export const WORK_VIEW = {
  attempt: parseAsInteger,
  since: parseAsInteger,
  path: parseAsString,
  lines: parseAsString,
  layout: parseAsStringLiteral(["split", "unified"]),
};

/** For turning to another change. Only the layout carries over. */
export const FRESH_WORK_VIEW = { attempt: null, since: null, path: null, lines: null };

export function useWorkView() {
  return useQueryStates(WORK_VIEW);
}

/** As in `12`, `12-14`, or `b12` for a line as it was before the change. */
export function linesParameter({ side, line, last_line }: Place): string | null {
  return line === null ? null : `${side === "before" ? "b" : ""}${line}${last_line ? `-${last_line}` : ""}`;
}

export function placeIn(path: string | null, lines: string | null): Place | undefined {
  if (path === null) return;
  const [, before, line, last] = /^(b?)(\d+)(?:-(\d+))?$/.exec(lines ?? "") ?? [];
  return {
    path,
    side: before ? "before" : "after",
    line: Number(line) || null,
    last_line: Number(last) || null,
  };
}
