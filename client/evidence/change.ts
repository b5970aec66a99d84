import { LIMITS } from "@/server/protocol/limits";
import { headline, plural } from "@/server/protocol/text";
import type { Evidence, FileChange, FileVersion, Sign } from "@/server/protocol/work/evidence";
import { checkSigns } from "./check-signs";
import type { Checkout } from "./checkout";
import { type Baseline, look, type View } from "./look";
import { secretMasker } from "./mask";
import { type RawPath, shownPath } from "./paths";
import { readFiles } from "./read-files";
import { sourceSigns } from "./source-signs";
import type { Edit } from "./trees";
import { idOf, modeOf, type Version } from "./trees";
import type { UnreadAmong } from "./unread";
import { unreadUnder } from "./unread";
import { within } from "./within";

export const FIND_RENAMES = ["--find-renames", "-l1000"];
export const SHARED = "was also changed by someone else, and the diff may hold their change too.";
const LIST_BYTES = { files: 3_000_000, signs: 300_000 };

export function fileVersion(version: Version): FileVersion | null {
  return version === null ? null : { mode: modeOf(version) as FileVersion["mode"], id: idOf(version) };
}

/** The signs that come from the checkout's state and the work's history, and not from a diff. */
function signsAround(baseline: Baseline, now: View): { urgent: Sign[]; others: Sign[] } {
  const sign = (kind: Sign["kind"], path: RawPath | null, detail: string): Sign => ({
    kind,
    path: path && shownPath(path),
    detail,
  });
  const excused = new Set(baseline.hidden.excused);
  const urgent = now.hidden
    .filter(({ key }) => !excused.has(key))
    .map(({ path, detail }) => sign("hidden_change", path, detail));
  if (now.unfinished) urgent.unshift(sign("unfinished_merge", null, `A ${now.unfinished} is not finished.`));
  if (baseline.inheritanceLost)
    urgent.push(
      sign("hidden_change", null, "An earlier run's unsigned work is left out: git no longer has its base."),
    );
  const others = [
    ...baseline.shared.map((path) => sign("shared_edit", path, SHARED)),
    ...baseline.writtenByChecks.map((path) =>
      sign("written_by_check", path, "was written by a check, and is not part of the change."),
    ),
  ];
  return { urgent, others };
}

export function boundSigns(all: Sign[]): Sign[] {
  const mask = secretMasker();
  const first = all
    .slice(0, LIMITS.signs)
    .map((sign) => ({ ...sign, detail: headline(mask(sign.detail), 1000) }));
  const signs = within(first, all.length > LIMITS.signs ? LIMITS.signs - 1 : LIMITS.signs, LIST_BYTES.signs);
  if (signs.length === all.length) return signs;
  const detail = `The list leaves out ${plural(all.length - signs.length, "more sign")}.`;
  return [...signs, { kind: "left_out", path: null, detail }];
}

export async function describeEdits(
  checkout: Checkout,
  edits: Edit[],
  unreadAmong: UnreadAmong,
  inheritedPaths: RawPath[] = [],
) {
  const mask = secretMasker();
  const inherited = new Set(inheritedPaths);
  const sorted = edits.toSorted((left, right) => (left.path < right.path ? -1 : 1));
  const listed = within(sorted, LIMITS.changedFiles, LIST_BYTES.files);
  const files = (await readFiles(checkout, listed, unreadAmong, mask)).map(
    ({ path, renamedFrom, before, after, bytes, diff, unread }): FileChange => ({
      path: shownPath(path),
      renamed_from: renamedFrom ? shownPath(renamedFrom) : null,
      before: fileVersion(before),
      after: fileVersion(after),
      bytes,
      diff,
      unread,
      inherited: inherited.has(path) || inherited.has(renamedFrom ?? path),
    }),
  );
  return { files, files_left_out: edits.length - files.length };
}

export async function signsIn(checkout: Checkout, files: FileChange[], commands: string[]): Promise<Sign[]> {
  return [...(await checkSigns(checkout, files, commands)), ...files.flatMap(sourceSigns)];
}

/**
 * The agent's change. Whatever changed since the last look and is not provably another's is the agent's, also if
 * the turn was closed. `commands` are the run's checks.
 */
export async function readChange(
  checkout: Checkout,
  earlier: Baseline,
  commands: string[],
): Promise<{ baseline: Baseline; change: Omit<Evidence, "checks"> }> {
  const { baseline, now, change } = await look(checkout, { ...earlier, turnOpen: true }, ...FIND_RENAMES);
  const { files, files_left_out } = await describeEdits(
    checkout,
    change,
    unreadUnder(checkout, baseline),
    baseline.inherited,
  );
  const { urgent, others } = signsAround(baseline, now);
  const signs = boundSigns([...urgent, ...(await signsIn(checkout, files, commands)), ...others]);
  return { baseline, change: { base: baseline.base, result: now.tree, files, files_left_out, signs } };
}
