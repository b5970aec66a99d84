import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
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

function save(name: string, content: object | string) {
  const path = join(COUNTERSIGN_DATA, name);
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
  onTestFinished(() => rmSync(path, { force: true }));
}

const TEAM = "https://team.example";

describe.each([
  ["a login", (url: string) => save("login.json", { url, key: "saved", own: false })],
  ["setup", (url: string) => save("settings.json", { COUNTERSIGN_URL: url, COUNTERSIGN_KEY: "saved" })],
])("the key that %s saved", (_, saveFor) => {
  const keyFor = (COUNTERSIGN_URL?: string, COUNTERSIGN_KEY?: string) => {
    const { url, key } = findConnection({ COUNTERSIGN_DATA, COUNTERSIGN_URL, COUNTERSIGN_KEY });
    return [url, key];
  };

  test("goes to its own address and no other", () => {
    saveFor(TEAM);
    expect(keyFor()).toEqual([TEAM, "saved"]);
    expect(keyFor(`${TEAM}/runs`)).toEqual([TEAM, "saved"]);
    for (const other of ["https://other.example", "http://team.example", `${TEAM}:8443`])
      expect(keyFor(other)).toEqual([other, undefined]);
    expect(keyFor(OWN)).toEqual([OWN, "local-key"]);
  });

  test("does not go to another loopback address with the same port", () => {
    saveFor("http://127.0.0.1:9000");
    expect(keyFor("http://127.0.0.2:9000")).toEqual(["http://127.0.0.1:9000", "saved"]);
  });

  test("yields to the environment's key", () => {
    saveFor(TEAM);
    expect(keyFor(undefined, "given")).toEqual([TEAM, "given"]);
    expect(keyFor("https://other.example", "given")).toEqual(["https://other.example", "given"]);
  });
});

test("a key in the settings with no address is for this machine's server", () => {
  save("settings.json", { COUNTERSIGN_KEY: "saved" });
  expect(findConnection({ COUNTERSIGN_DATA })).toMatchObject({ url: OWN, key: "saved" });
  expect(findConnection({ COUNTERSIGN_DATA, COUNTERSIGN_URL: TEAM }).key).toBeUndefined();
});

test("a login to this machine's server follows it to another port, and still asks for its proof", () => {
  save("login.json", { url: "http://127.0.0.1:4100", key: "saved", own: true });
  expect(findConnection({ COUNTERSIGN_DATA })).toEqual({
    url: OWN,
    key: "saved",
    local: true,
    personal: true,
    proofKeyFile: join(COUNTERSIGN_DATA, "agent.key"),
  });
});

test.each(['{"key": csk_secret}', "null", "", '{"url": "team", "key": "csk_secret"}'])(
  "a damaged login (%s) is named, and not quoted",
  (content) => {
    save("login.json", content);
    expect(() => findConnection({ COUNTERSIGN_DATA })).toThrow(
      /login\.json\. Run `countersign login URL` again\.$/,
    );
  },
);
