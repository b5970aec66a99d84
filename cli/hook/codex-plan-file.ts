import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readTextFile } from "@/cli/plans/read-text";
import { isRegularFile } from "@/local/regular-file";

// Codex keeps no plan file, so its model must retype a text that a person approved. Where that text cannot reach
// it whole, the text is saved, and the model presents a line that stands for it.

const LEAD = "Carry out the approved plan in ";
const SAVED_PATH = /^`?(.{1,1000}?[\\/]countersign-plan-\w{6}[\\/]approved-plan\.md)`?\.?/;

/** Gives the line. The file is outside the data folder, which an agent has no business reading. */
export function savePlan(plan: string): string {
  const folder = mkdtempSync(join(tmpdir(), "countersign-plan-"));
  const path = join(folder, "approved-plan.md");
  writeFileSync(path, plan);
  return LEAD + path;
}

/** Puts the file's text in place of its line, so that the gate judges what the model will read. */
export async function withSavedPlan(text: string): Promise<string> {
  const start = text.indexOf(LEAD);
  if (start < 0) return text;
  const rest = text.slice(start + LEAD.length);
  const [written = "", path] = SAVED_PATH.exec(rest) ?? [];
  if (!path) return text;
  if (!isRegularFile(path)) throw new Error(`The plan names ${path}, which is gone.`);
  const [before, saved, after] = [text.slice(0, start), await readTextFile(path), rest.slice(written.length)];
  return (before + after).trim() ? before + saved + after : saved;
}
