import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { readIfPresent } from "./data-folder";

// For the command's own notes in the data folder.

export function readJsonFile<Content>(path: string): Content | undefined {
  const text = readIfPresent(path);
  return text ? JSON.parse(text) : undefined;
}

/** Renamed into place, so that a process which is killed leaves no half of a file. */
export function writeJsonFile(path: string, content: unknown): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, JSON.stringify(content), { mode: 0o600 });
  renameSync(draft, path);
}
