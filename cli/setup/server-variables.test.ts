import { expect, test } from "vitest";
import { machineVariables, ownVariables } from "./server-variables";

const MACHINE = { PATH: "/bin", HOME: "/home/a", https_proxy: "http://proxy.test", CODEX_HOME: "/codex" };
const OURS = {
  COUNTERSIGN_REVIEWERS: "claude, openai:gpt",
  PORT: "1",
  OPENAI_API_KEY: "a",
  OPENAI_BASE_URL: "b",
};
const PROJECT = { HOST: "c", SMTP_URL: "d", DATABASE_URL: "e", COMPATIBLE_BASE_URL: "f", NODE_OPTIONS: "g" };

test("a project's variables are neither the machine's nor ours", () => {
  const all = { ...MACHINE, ...OURS, ...PROJECT };
  expect([machineVariables(all), ownVariables(all)]).toEqual([MACHINE, OURS]);
});

test("a database is ours beside our secret", () => {
  expect(ownVariables({ ...PROJECT, COUNTERSIGN_SECRET: "s" })).toEqual({
    DATABASE_URL: "e",
    COUNTERSIGN_SECRET: "s",
  });
});
