import { sha256 } from "@/server/protocol/digest";
import type { Evidence, FileChange, Step } from "./evidence";
import type { Attempt, Work } from "./records";

// What "unchanged" means. The collector asks too, so that it runs no check for work that will not be judged.
// Refusals are stored under these digests, so a change to one needs a migration.

/** Whether git sees a rename is no part of a change. */
export function stepsOf(files: FileChange[]): Step[] {
  return files.flatMap(({ path, renamed_from, before, after }) =>
    renamed_from === null
      ? [{ path, before, after }]
      : [
          { path: renamed_from, before, after: null },
          { path, before: null, after },
        ],
  );
}

type Change = Pick<Evidence, "files" | "files_left_out" | "result">;

function digestOf(change: Change, describe: (file: FileChange) => unknown[]): string {
  const lines = change.files.flatMap(describe).map((line) => JSON.stringify(line));
  return sha256([...lines.sort(), change.files_left_out > 0 ? change.result : ""].join("\n"));
}

function versionsOf(file: FileChange) {
  const version = (side: Step["before"]) => side && [side.mode, side.id];
  return stepsOf([file]).map(({ path, before, after }) => [path, version(before), version(after)]);
}

export const changeDigest = (change: Change) => digestOf(change, versionsOf);

/** Like git's patch id, it stays the same when the change is rebased. */
export const patchDigest = (change: Change) =>
  digestOf(change, (file) => {
    const { path, renamed_from, before, after, diff } = file;
    if (!before || !after || !diff || renamed_from !== null) return versionsOf(file);
    return [[path, before.mode, after.mode, diff.replace(/^@@.*/gm, "")]];
  });

export const digestsOf = (change: Change) => ({ change: changeDigest(change), patch: patchDigest(change) });

type Checks = Pick<Work, "checks" | "waivers">;

/** The run's checks and those `added` to them, without any that a person waived. */
export function checksToPass({ checks, waivers }: Checks, added: string[] = []): string[] {
  const isWaived = (command: string) => waivers.some((waiver) => waiver.command === command);
  return [...new Set([...checks, ...added])].filter((command) => !isWaived(command));
}

export function termsOf(work: Checks & Pick<Work, "item_waivers">, change: string, added: string[]): string {
  const waived = work.item_waivers.map((waiver) => [waiver.text, waiver.change]);
  return sha256(JSON.stringify([change, checksToPass(work, added).sort(), ...waived]));
}

/** An agent's own word that it is not done is no verdict on the work. */
export function hasFailed({ verdicts, unfinished }: Attempt): boolean {
  const verdict = verdicts.at(-1);
  return verdict?.outcome === "failed" && !(unfinished && verdict.by.kind === "system");
}

type History = Pick<Work, "attempts" | "resumed_after"> & { directions: unknown[] };

/** The attempt whose failure still stands against work on these terms. */
export function standingFailure(work: History, terms: string): Attempt | undefined {
  const failures = work.attempts.filter((attempt) => attempt.terms === terms && hasFailed(attempt));
  const last = failures.at(-1);
  if (!last || work.directions.length > last.directions) return undefined;
  if (last.verdicts.at(-1)?.by.kind !== "system") return last;
  // A check's cause may lie outside the tree, so it runs once more: also after a person has seen to that cause.
  const isFirst = failures.filter(({ failed_checks }) => failed_checks).length === 1;
  return isFirst || work.attempts.indexOf(last) < work.resumed_after ? undefined : last;
}
