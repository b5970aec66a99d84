import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { readIfPresent } from "@/local/data-folder";
import { tryParseJson } from "@/server/protocol/text";

// For logs in the data folder that several processes add to at once.

export function appendJsonLine(path: string, entry: unknown): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // The break comes first, so that half a line from a process that was killed spoils no other.
  appendFileSync(path, `\n${JSON.stringify(entry)}`, { mode: 0o600 });
}

export function readJsonLines<Entry>(path: string): Entry[] {
  return (readIfPresent(path)?.split("\n") ?? []).flatMap(
    (line) => (tryParseJson(line) as Entry | undefined) ?? [],
  );
}
