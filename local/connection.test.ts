import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { findConnection } from "./connection";

const COUNTERSIGN_DATA = mkdtempSync(join(tmpdir(), "countersign-connection-"));
const OWN = "http://127.0.0.1:4567";
writeFileSync(join(COUNTERSIGN_DATA, "address"), OWN);
writeFileSync(join(COUNTERSIGN_DATA, "agent.key"), "local-key\n");
afterAll(() => rmSync(COUNTERSIGN_DATA, { recursive: true }));

test.each([undefined, " ", `${OWN}/`, "http://localhost:4567"])(
  "%s is this machine's server",
  (COUNTERSIGN_URL) => {
    expect(findConnection({ COUNTERSIGN_DATA, COUNTERSIGN_URL })).toEqual({
      url: OWN,
      key: "local-key",
      local: true,
      proofKeyFile: join(COUNTERSIGN_DATA, "agent.key"),
    });
  },
);

test.each([
  "https://gate.example",
  "http://127.0.0.1:4568",
  "http://127.0.0.1.example:4567",
  "http://127.0.0.1:4567@gate.example",
])("%s never gets this machine's key", (COUNTERSIGN_URL) => {
  expect(findConnection({ COUNTERSIGN_DATA, COUNTERSIGN_URL })).toMatchObject({
    key: undefined,
    local: false,
  });
  expect(findConnection({ COUNTERSIGN_DATA, COUNTERSIGN_URL, COUNTERSIGN_KEY: "given" }).key).toBe("given");
});

test("an address without a scheme is refused", () => {
  expect(() => findConnection({ COUNTERSIGN_DATA, COUNTERSIGN_URL: "localhost:4100" })).toThrow("http://");
});

test("a server is taken on trust only where both its address and another key are given", () => {
  const given = { COUNTERSIGN_DATA, COUNTERSIGN_KEY: "given" };
  expect(findConnection(given).proofKeyFile).toBeDefined();
  expect(findConnection({ ...given, COUNTERSIGN_URL: OWN }).proofKeyFile).toBeUndefined();
  const copied = { COUNTERSIGN_DATA, COUNTERSIGN_URL: OWN, COUNTERSIGN_KEY: "local-key" };
  expect(findConnection(copied).proofKeyFile).toBeDefined();
});
