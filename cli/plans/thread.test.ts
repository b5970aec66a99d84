import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { readThread, saveThread } from "./thread";

test("each identity has one file of its own, whatever its length or characters", () => {
  const folder = mkdtempSync(join(tmpdir(), "countersign-threads-"));
  vi.stubEnv("COUNTERSIGN_DATA", folder);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  const lengths = [1, 99, 100, 101, 5000];
  const identities = [
    "plan-a",
    "plan-G",
    "../../x",
    "C:\\计划*.md",
    ...lengths.map((length) => "a".repeat(length)),
  ];

  for (const identity of identities) saveThread(identity, { external_id: `${identity}#1` });

  for (const identity of identities) expect(readThread(identity).external_id).toBe(`${identity}#1`);
  // Some file systems ignore case.
  const names = readdirSync(join(folder, "threads")).map((name) => name.toLowerCase());
  expect(new Set(names).size).toBe(identities.length);
});
