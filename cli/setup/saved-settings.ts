import { existsSync, mkdirSync, rmSync } from "node:fs";
import { writeFileSync as writeAtomically } from "atomically";
import { dataFolder, readIfPresent, readSettingsFile } from "@/local/data-folder";

/** Null unsets. */
export type SettingChanges = Record<string, string | null>;

function writePrivate(path: string, value: object): void {
  mkdirSync(dataFolder().root, { recursive: true, mode: 0o700 });
  writeAtomically(path, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600 });
}

function applySettings(changes: SettingChanges): void {
  const merged = Object.entries({ ...readSettingsFile(dataFolder()), ...changes });
  writePrivate(dataFolder().settings, Object.fromEntries(merged.filter(([, value]) => value !== null)));
}

const readEarlierValues = (): SettingChanges => JSON.parse(readIfPresent(dataFolder().beforeSetup) || "{}");

/** Saves them and remembers what they replace. False where nothing was different. */
export function saveSettings(changes: SettingChanges): boolean {
  const present = readSettingsFile(dataFolder());
  const changed = Object.keys(changes).filter((name) => changes[name] !== (present[name] ?? null));
  // Even an empty file shuts a project's variables out of the background server.
  if (changed.length === 0 && existsSync(dataFolder().settings)) return false;
  const replaced = Object.fromEntries(changed.map((name) => [name, present[name] ?? null]));
  writePrivate(dataFolder().beforeSetup, { ...replaced, ...readEarlierValues() });
  applySettings(changes);
  return true;
}

/** Puts back what was there before the first `setup`, and gives the names that it touched. */
export function restoreSettings(): string[] {
  const earlier = readEarlierValues();
  if (Object.keys(earlier).length > 0) applySettings(earlier);
  rmSync(dataFolder().beforeSetup, { force: true });
  return Object.keys(earlier);
}
