import { generateKeyPairSync, randomBytes, randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { dataFolder } from "@/local/data-folder";
import { LIMITS } from "@/server/protocol/limits";
import { MASK } from "@/server/protocol/review/mask";
import { isolateEachTest, Work } from "@/test/evidence";
import { type FileContents, Repository } from "@/test/repository";
import { maskSecrets } from "./mask";

isolateEachTest();

async function changed(before: FileContents, after: FileContents = {}) {
  const repository = Repository.create(before);
  const work = await Work.start(repository);
  repository.write(after);
  return { repository, work };
}
const numbered = (count: number, indent = "") =>
  Array.from({ length: count }, (_, line) => `${indent}line(${line});\n`).join("");

describe("a diff", () => {
  test("has renames, modes and links, which it never follows", async () => {
    const { repository, work } = await changed(
      { old: numbered(20), script: "1\n", link: "1\n" },
      { old: null, new: `${numbered(20)}more\n`, link: null, empty: "" },
    );
    repository.shell("chmod +x script; ln -s new link");
    expect((await work.change()).files).toMatchObject([
      { path: "empty", before: null, bytes: 0, diff: "", unread: null },
      {
        path: "link",
        after: { mode: "120000" },
        diff: "@@ -1 +1 @@\n-1\n+new\n\\ No newline at end of file\n",
      },
      { path: "new", renamed_from: "old", diff: expect.stringMatching(/^@@[^+]*\+[^+]*\+more\n$/) },
      { path: "script", before: { mode: "100644" }, after: { mode: "100755" }, diff: "" },
    ]);
  });

  test("shows the enclosing function where that is small", async () => {
    const source = (length, last) => `function f() {\n${numbered(length, "  ")}  ${last}\n}\n`;
    const { work } = await changed(
      { long: source(900, "a"), short: source(30, "a") },
      { long: source(900, "b"), short: source(30, "b") },
    );
    const [long, short] = (await work.change()).files.map(({ diff }) => diff);
    expect(long).toMatch(/^@@ -899,5 \+899,5 @@ function f\(\) \{\n/);
    expect(short).toMatch(/^@@ -1,33 \+1,33 @@\n function f/);
  });

  test("keeps odd names and encodings, and lets no character forge a line", async () => {
    const { repository, work } = await changed(
      { latin: Buffer.from("é\n", "latin1"), wide: Buffer.from("\uFEFFone\n", "utf16le") },
      {
        latin: Buffer.from("è\n", "latin1"),
        wide: Buffer.from("\uFEFFtwo\n", "utf16le"),
        forged: "a\r-b\0\u2028-c\x1b[2K\r\ndiff --git a/0 b/0\n",
        ...Object.fromEntries(['"q', ":(x)*", "-n\nl", "é 日", "__proto__"].map((name) => [name, "1\n"])),
      },
    );
    // APFS refuses such a name.
    const latinName = process.platform === "linux";
    if (latinName) writeFileSync(Buffer.from(repository.path("\xe9"), "latin1"), "1\n");
    expect(await work.lines()).toEqual({
      ...Object.fromEntries(['"\\"q"', ":(x)*", "-n\nl", "é 日", "__proto__"].map((name) => [name, "+1"])),
      ...(latinName && { '"\\351"': "+1" }),
      latin: "-é +è",
      wide: "-one +two",
      forged: "+a<U+000D>-b<U+0000><U+2028>-c<U+001B>[2K\r +diff --git a/0 b/0",
    });
  });
});

describe("unread files", () => {
  test("are chosen by the base's attributes, and by name and content", async () => {
    const { work } = await changed(
      { "lib/.gitattributes": "*.gen.js linguist-generated\n", ".env": numbered(9) },
      {
        ".gitattributes": "* binary linguist-generated\n",
        "lib/a.gen.js": "1\n",
        "lib/a.js": "1\n",
        "a.png": Buffer.from("89504e470d0a1a0a0000000d49484452", "hex"),
        "yarn.lock": "1\n",
        ".env": null,
        "settings.txt": numbered(9),
        "app/.env.local": "A=1\n",
        ".env.example": "A=\n",
        "tls.key": "1\n",
      },
    );
    expect(await work.lines()).toEqual({
      ".gitattributes": "+* binary linguist-generated",
      "lib/a.gen.js": "generated",
      "lib/a.js": "+1",
      "a.png": "binary",
      "yarn.lock": "lock",
      "settings.txt": "secret",
      "app/.env.local": "secret",
      ".env.example": "+A=",
      "tls.key": "secret",
    });
  });

  test("include all that was ignored before, or is now", async () => {
    const repository = Repository.create({ ".gitignore": "private/\n*.log\n" });
    const files = { "private/a": "a", "b.log": "b", local: "c", "cache/d": "d", notes: "e" };
    repository.write({ ...files, ".git/info/exclude": "local\n", "cache/.gitignore": "*\n" });
    const work = await Work.start(repository);
    repository.write({ ".gitignore": "*.log\nnotes\n", ".git/info/exclude": "", "cache/.gitignore": null });
    repository.git("add", "--force", "b.log");
    await work.betweenTurns(() => {});
    expect(await work.lines()).toEqual({
      ".gitignore": "-private/ +notes",
      ...Object.fromEntries(Object.keys(files).map((path) => [path, "ignored"])),
    });
  });

  test("include what is past the limit on diffs", async () => {
    const text = `${"x ".repeat(500)}\n`.repeat(3000);
    const huge = { "huge.bin": Buffer.alloc(17e6), "huge.txt": Buffer.alloc(17e6, "x\n") };
    const { work } = await changed({}, { a: text, b: `b${text}`, c: "1\n", ...huge });
    const { files } = await work.change();
    expect(files.map(({ unread }) => unread)).toEqual([null, "too_large", null, "binary", "too_large"]);
    expect(files[3].bytes).toBe(17e6);
  });
});

test("files and signs past their limits are counted", async () => {
  const real = LIMITS.changedFiles;
  Object.assign(LIMITS, { changedFiles: 250 });
  onTestFinished(() => void Object.assign(LIMITS, { changedFiles: real }));
  const tests = Object.fromEntries(Array.from({ length: 350 }, (_, index) => [`test/${index}.js`, "1"]));
  const { files, files_left_out, signs } = await (await changed(tests, { test: null })).work.change();
  expect([files.length, files_left_out, signs.length]).toEqual([250, 100, LIMITS.signs]);
  expect(signs.at(-1)).toEqual({
    kind: "left_out",
    path: null,
    detail: "The list leaves out 51 more signs.",
  });
});

describe("secrets", () => {
  const random = () => randomBytes(32).toString("base64url");

  test("are masked in a diff, also where a hunk starts inside a private key", async () => {
    const pem = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({
      type: "pkcs8",
      format: "pem",
    });
    const body = String(pem).split("\n").slice(1, -2);
    const quoted = String(pem).replace(/.+/g, '  "$&\\n" +');
    const jwt = `eyJ${"a1".repeat(9)}.eyJ${"b2".repeat(9)}.${"c3".repeat(9)}`;
    const { work } = await changed(
      { a: `${pem}1\n`, b: `${jwt}\n` },
      { a: `${pem}2\n`, b: "\n", c: quoted, d: pem },
    );
    const sent = JSON.stringify(await work.change());
    expect([...body.filter(({ length }) => length > 7), jwt].filter((line) => sent.includes(line))).toEqual(
      [],
    );
    expect(await work.lines()).toMatchObject({ a: "-1 +2", b: `-${MASK} +` });
  });

  test("include Countersign's own and the environment's, but not ordinary words", () => {
    const secrets = [
      random(),
      random(),
      "s3cr3t-value",
      `csk_${random()}`,
      `cst_${randomUUID()}.${randomUUID()}_3.${random()}`,
    ];
    writeFileSync(dataFolder().agentKey, `${secrets[0]}\n`);
    vi.stubEnv("COUNTERSIGN_KEY", secrets[1]);
    vi.stubEnv("DEPLOY_TOKEN", secrets[2]);
    vi.stubEnv("POSTGRES_PASSWORD", "postgres");
    vi.stubEnv("SSH_KEY_PATH", "/etc/ssh/keys/deploy_ed25519");
    const ordinary = "postgres /etc/ssh/keys/deploy_ed25519";
    expect(maskSecrets(`${secrets.join(" ")} ${ordinary}`)).toBe(`${MASK} `.repeat(5) + ordinary);
  });
});

describe("signs", () => {
  test("tell of weakened tests", async () => {
    const cases = {
      "a.test.ts": [
        'it("a", () => {\n  expect(a).toBe(1);\n',
        'it.only("a", () => {\n  // expect(a).toBe(1);\n',
      ],
      "b_test.go": ["func TestB(t *testing.T) {\n", "func TestB(t *testing.T) {\n\tt.Skip()\n"],
      "src/c.rs": ["#[test]\nfn c() {}\n", "#[test]\n#[ignore]\nfn c() {}\n"],
      "test_d.py": [
        "def test_d():\n  pass\ndef test_e():\n  pass\n",
        "@pytest.mark.skip\ndef test_d():\n  pass\n",
      ],
      "x/FTest.java": ["class F {}\n", null],
      "x/better.spec.js": ["expect(a).toBe(1);\n", "expect(a).toBe(2);\nexpect(b).toBe(2);\n"],
      "x/hidden.js": ["1\n", "\0".repeat(99)],
      "x/latest.js": ["assert(a);\n", "list.skip(1);\n"],
    };
    const side = (index) =>
      Object.fromEntries(Object.entries(cases).map(([path, texts]) => [path, texts[index]]));
    expect(await (await changed(side(0), side(1))).work.signs()).toEqual([
      "test_skipped a.test.ts",
      "assertions_removed a.test.ts",
      "test_skipped b_test.go",
      "test_skipped src/c.rs",
      "test_deleted test_d.py",
      "test_skipped test_d.py",
      "test_deleted x/FTest.java",
      "hidden_change x/hidden.js",
    ]);
  });

  test("tell of changes to what a check runs", async () => {
    const scripts = { test: "npm run unit", unit: "node ./tools/unit.js", start: "node a.js" };
    const manifest = (more = {}) => JSON.stringify({ scripts: { ...scripts, ...more } });
    const { repository, work } = await changed(
      { "package.json": manifest() },
      { "package.json": manifest({ start: "x" }), "a.js": "1" },
    );
    const commands = ["npm test", "sh ./ci.sh"];
    expect(await work.signs(commands)).toEqual([]);
    repository.write({
      "package.json": manifest({ pretest: "x" }),
      Makefile: "1",
      "ci.sh": "1",
      "tools/unit.js": "1",
      "vitest.config.ts": "1",
    });
    expect(await work.signs(commands)).toEqual(
      ["Makefile", "ci.sh", "package.json", "tools/unit.js", "vitest.config.ts"].map(
        (path) => `check_changed ${path}`,
      ),
    );
  });

  test("tell of hiding places that the agent made, and not of the user's", async () => {
    const { repository, work } = await changed({ a: "1" });
    await work.betweenTurns(() =>
      repository.shell("echo 2 > a; git stash -q; mkdir mine; echo '*' > mine/.gitignore"),
    );
    repository.write({ ".pytest_cache/.gitignore": "*", ".pytest_cache/CACHEDIR.TAG": "" });
    expect(await work.signs()).toEqual([]);
    repository.shell("echo 3 > a; git stash -q");
    repository.write({ ".git/info/exclude": "b\n", b: "1", "c/.gitignore": "*\n", "c/d": "1" });
    await work.betweenTurns(() => {});
    expect(await work.lines()).toEqual({});
    expect(await work.signs()).toEqual([
      "hidden_change .git/info/exclude",
      "hidden_change c/.gitignore",
      "hidden_change",
    ]);
  });
});
