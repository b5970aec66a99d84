import { randomUUID } from "node:crypto";
import { execa } from "execa";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import which from "which";
import { createClient } from "@/client/index";
import { editLine, judgeChange, numberedLines } from "@/test/branch";
import { type Gate, startGate } from "@/test/command";
import { isolateEachTest } from "@/test/evidence";
import { KEY } from "@/test/harness/caller";
import { observedRuns } from "@/test/observed-runs";
import { operatorOn } from "@/test/records";
import { Repository, temporaryFolder } from "@/test/repository";
import { check } from "@/test/sample-evidence";
import { addProject, DEFAULT_PROJECT } from "@/test/team";

isolateEachTest();
let gate: Gate;
let shop: Repository;
let colleague: Repository;
let files: Record<string, string>;
beforeAll(async () => {
  gate = await startGate();
});
afterAll(() => gate.stop());
beforeEach(async () => {
  await gate.server.configure({});
  files = Object.fromEntries(["a.js", "b.js"].map((name) => [name, `${randomUUID()}\n${numberedLines(30)}`]));
  shop = Repository.create(files);
  colleague = shop.addRemote();
  shop.git("switch", "-qc", "feature");
});

const sign = (act: () => unknown, options = {}) => judgeChange(gate.server, shop, act, options);
const edit = (file: string, line: number, word = "signed") => editLine(shop, file, `line ${line}`, word);
const signBoth = (options = {}) => sign(() => ["a.js", "b.js"].map((file) => edit(file, 3)), options);
const run = (words: string[], cwd = shop.root, env = {}) => gate.box.run(words, { cwd, env });

/** Each uncovered file with its reason. */
async function uncovered(options = {}) {
  const coverage = await createClient({ url: gate.server.url, key: KEY }).getCoverage({
    folder: shop.root,
    ...options,
  });
  expect(coverage.signed).toBe(coverage.uncovered.length === 0);
  return coverage.uncovered.map(({ path, reason }) => `${path}: ${reason}`).join("\n");
}
function rebaseOnto(script: string) {
  colleague.shell(`${script}; git add -A; git commit -qm theirs; git push -q`);
  shop.commit();
  shop.git("pull", "-q", "--rebase", "origin", "main");
}
function cloneInCi(...options: string[]): Repository {
  shop.commit();
  shop.git("push", "-qf", "origin", "feature");
  const clone = new Repository(temporaryFolder());
  clone.git(
    "clone",
    "-q",
    "--branch=feature",
    ...options,
    `file://${shop.git("remote", "get-url", "origin")}`,
    ".",
  );
  return clone;
}

test("signed exits 0 on signed work, and 1 with the file's name after one more edit", async () => {
  expect(await run(["signed"])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("Nothing has changed since origin/main"),
  });
  const work = await signBoth();
  expect(await run(["signed", "--check", "npm test"])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(
      `Signed: 2 changed files.*\n\nSigned by .*npm test. passed.\n  ${work.run.url}\n\n.*--head HEAD`,
    ),
  });
  edit("b.js", 20, "stray");
  shop.commit();
  const { exitCode, stdout } = await run(["signed", "--json"]);
  expect([exitCode, JSON.parse(stdout).uncovered]).toEqual([
    1,
    [{ path: "b.js", reason: "It has changed since it was signed.", url: work.run.url }],
  ]);
  expect(await run(["signed", "--base", "nowhere"])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('no commit "nowhere"'),
  });
});

test("a part of a signed change is not covered without the rest, unless later signed work took that back", async () => {
  await sign(() => [edit("a.js", 3), shop.write({ "a.test.js": randomUUID() })]);
  shop.shell("git commit -qam part");
  expect(await uncovered({ head: "HEAD" })).toBe(
    "a.test.js: The signed work changes it too, and that change is not here.",
  );
  await sign(() => shop.write({ "a.test.js": null }));
  expect(await uncovered({ head: "HEAD" })).toBe("");
});

test("the signed work that once added a file does not excuse bringing it back", async () => {
  await sign(() => shop.write({ "old.js": randomUUID() }));
  shop.commit();
  shop.git("push", "-q", "origin", "HEAD:main");
  await sign(() => [edit("a.js", 3), shop.write({ "old.js": null })]);
  shop.git("checkout", "old.js");
  expect(await uncovered()).toMatch(/^old\.js: The signed work changes it too/);
});

test("the user's own edit breaks the chain, until the whole is judged", async () => {
  edit("a.js", 20, "mine");
  await signBoth();
  expect(await uncovered()).toMatch(/^a\.js: [^\n]*$/);
  const [, base] = /--base (\w+)/.exec((await run(["signed"])).stdout);
  expect((await run(["finish", "--request", "All of it", "--base", base])).exitCode).toBe(0);
  expect(await uncovered()).toBe("");
});

test.each([
  [
    "the branch renames a file",
    "git mv a.js c.js; sed -i 's/line 3$/signed/' c.js",
    "sed -i 's/line 20/theirs/' a.js",
  ],
  [
    "the base renames a file",
    "sed -i 's/line 3$/signed/' a.js",
    "git mv a.js c.js; sed -i 's/line 20/theirs/' c.js",
  ],
  ["the branch changes a mode", "chmod +x a.js", "sed -i 's/line 20/theirs/' a.js"],
  [
    "the base makes a part of the change",
    "sed -i 's/line 3$/signed/; s/line 20/both/' a.js",
    "sed -i 's/line 20/both/' a.js",
  ],
  [
    "names are odd",
    "sed -i 's/line 3$/signed/' a.js; echo x > 'ü \"q\".js'; echo x > $(printf 'l\\351'); ln -s a.js link",
    "sed -i 's/line 20/theirs/' a.js",
  ],
])("a clean rebase keeps coverage in a new clone, where %s", async (_, ours, theirs) => {
  await sign(() => shop.shell(ours));
  rebaseOnto(theirs);
  const clone = cloneInCi();
  expect(await uncovered({ folder: clone.root })).toBe("");
  clone.shell("sed -i 's/line 10/stray/' [ac].js");
  expect(await uncovered({ folder: clone.root })).toMatch(/^[ac]\.js/);
});

test("a signed file that overwrites the base's newer version is not covered", async () => {
  await sign(() => edit("a.js", 3));
  const signed = shop.read("a.js");
  rebaseOnto("sed -i 's/line 20/theirs/' a.js");
  shop.write({ "a.js": signed });
  expect(await uncovered()).toMatch(/^a\.js/);
});

test("history that leaves the start of the change in doubt is refused", async () => {
  await signBoth();
  const shallow = cloneInCi("--depth=1", "--no-single-branch");
  await expect(uncovered({ folder: shallow.root })).rejects.toThrow("too shallow");
  colleague.shell("git commit -q --allow-empty -m theirs; git push -q");
  shop.shell("git fetch -q; git merge -q origin/main");
  colleague.shell("git fetch -q; git merge -q origin/feature; git push -q");
  shop.git("fetch", "-q");
  await expect(uncovered()).rejects.toThrow("more than one merge base");
});

test("a signature counts in its own repository and project, with the checks that passed, while it stands", async () => {
  const runs = observedRuns(gate.server);
  const work = await runs.judge(await sign(() => edit("a.js", 3), { checks: [check("failed")] }), "passed");
  expect(await uncovered()).toBe("");
  expect(await uncovered({ checks: ["npm test"] })).toBe("a.js: It is signed, but `npm test` failed.");
  const twin = Repository.create({ ...files, other: "Another repository." });
  twin.write({ "a.js": shop.read("a.js") });
  expect(await uncovered({ folder: twin.root })).toMatch(/^a\.js: No signed work/);
  const other = await addProject(gate.server);
  const { key } = await other.admin.post(`/projects/${other.id}/keys`, { name: "Theirs" });
  expect((await run(["signed"], shop.root, { COUNTERSIGN_KEY: key })).exitCode).toBe(1);

  const operator = operatorOn(gate.server.settings);
  const copy = await operator.import(await operator.export(work.id), { project: DEFAULT_PROJECT });
  shop.git("checkout", "a.js");
  const again = await sign(() => edit("a.js", 3));
  await runs.revoke(work);
  expect(await uncovered()).toMatch(/^a\.js: .* has refused this work in run/);
  for (const id of [work.id, again.id, copy])
    expect(await run(["receipt", id])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("has no receipt"),
    });
});

describe("what a person revoked", () => {
  const revoke = (work) => observedRuns(gate.server).revoke(work);
  const REVOKED = /^a\.js: It holds work that needs a person.*revoked/;
  const signAll = () => {
    shop.commit();
    const now = shop.git("rev-parse", "HEAD");
    shop.git("switch", "-qC", "feature", "origin/main");
    return sign(() => shop.git("read-tree", "-u", "--reset", now));
  };

  test("is not covered by signatures on its pieces, until a person signs the whole", async () => {
    await sign(() => edit("a.js", 3, randomUUID()));
    await sign(() => edit("a.js", 9, "count"));
    await revoke(await signAll());
    expect(await uncovered()).toMatch(REVOKED);
    expect((await run(["signed"])).stdout).toContain("--escalate");
    await observedRuns(gate.server).judge(await signAll(), "passed");
    expect(await uncovered()).toBe("");
  });

  test("is not covered by a model's signature on an edited copy", async () => {
    await revoke(await sign(() => edit("a.js", 3, randomUUID())));
    edit("a.js", 12, "more");
    expect((await signAll()).signature).toBeTruthy();
    expect(await uncovered()).toMatch(REVOKED);
  });

  test("waits for a person after a rebase, in a run that knows nothing of it", async () => {
    await revoke(await sign(() => edit("a.js", 3, randomUUID())));
    rebaseOnto("sed -i 's/line 20/theirs/' a.js");
    expect(await signAll()).toMatchObject({ signature: null, run: { waiting_on: "person" } });
  });

  test("holds up no other change to its file", async () => {
    await revoke(await sign(() => edit("a.js", 3, randomUUID())));
    shop.git("checkout", "a.js");
    await sign(() => edit("a.js", 3, "proper"));
    expect(await uncovered()).toBe("");
  });
});

test("a branch stays covered once the branch that it was stacked on is squashed into the base", async () => {
  await sign(() => edit("a.js", 3, "parent"));
  shop.commit();
  shop.git("push", "-q", "origin", "HEAD:parent");
  await sign(() => edit("a.js", 9, "child"));
  shop.commit();
  colleague.shell(`sed -i 's/line 20/theirs/' a.js; git commit -qam theirs; git fetch -q
    git merge -q --squash origin/parent; git commit -qm parent; git push -q`);
  shop.shell("git fetch -q; git rebase -q --onto origin/main origin/parent");
  expect(await uncovered({ folder: cloneInCi().root })).toBe("");
});

test("a clone of one branch is not compared with itself", async () => {
  edit("a.js", 3, "stray");
  await expect(uncovered({ folder: cloneInCi("--single-branch").root })).rejects.toThrow("no default branch");
});

describe("a receipt", () => {
  async function saved() {
    const work = await signBoth();
    const [receipt, key] = await Promise.all([
      run(["receipt", work.run.url]),
      run(["receipt", "--public-key"]),
    ]);
    return {
      work,
      envelope: JSON.parse(receipt.stdout),
      key: gate.box.write("key.pub", key.stdout),
      file: gate.box.write("receipt.json", receipt.stdout),
    };
  }

  test("covers a rebased clone with no server, says what it cannot know, and holds no code", async () => {
    const { work, envelope, key, file } = await saved();
    rebaseOnto("sed -i 's/line 20/theirs/' a.js");
    const clone = cloneInCi();
    const offline = (receipt = file, keyFile = key) =>
      run(["signed", "--receipt", receipt, "--key", keyFile], clone.root, {
        COUNTERSIGN_URL: "",
        COUNTERSIGN_KEY: "",
      });
    expect(await offline()).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining("cannot know whether"),
    });
    clone.write({ stray: "x" });
    expect(await offline()).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("  stray") });

    const payload = atob(envelope.payload);
    const { items } = await gate.server.admin.get(`/runs/${work.id}/events`);
    expect(JSON.parse(payload).predicate).toMatchObject({
      run: { id: work.id, head: { sequence: items.at(-1).sequence, hash: items.at(-1).hash } },
      ...{ base: work.signature.base, result: work.signature.result, signed_by: [{ kind: "model" }] },
      ...{
        files: [{ path: "a.js" }, { path: "b.js" }],
        checks: [{ command: "npm test", outcome: "passed" }],
      },
    });
    expect(payload).not.toMatch(/line \d|Change it/);

    const refused = { exitCode: 2, stderr: expect.stringContaining("signature does not hold") };
    const altered = JSON.stringify({ ...envelope, payload: btoa(payload.replace("a.js", "c.js")) });
    expect(await offline(gate.box.write("altered.json", altered))).toMatchObject(refused);
    const other = await addProject(gate.server);
    const { public_key } = await other.admin.get("/receipt-key");
    expect(await offline(file, gate.box.write("other.pub", public_key))).toMatchObject(refused);
    expect((await offline(key, file)).stderr).toContain("not an Ed25519 public key");
  });

  test.skipIf(!which.sync("cosign", { nothrow: true }))(
    "passes cosign's check, and fails it once altered",
    async () => {
      const { envelope, key, file } = await saved();
      const flags = [
        "--key",
        key,
        "--type",
        "urn:countersign:signed-work:v1",
        "--insecure-ignore-tlog",
        "--check-claims=false",
      ];
      const verify = (receipt: string) =>
        execa("cosign", ["verify-blob-attestation", ...flags, "--signature", receipt, "/dev/null"], {
          reject: false,
          env: { HOME: gate.box.home },
        });
      expect(await verify(file)).toMatchObject({
        exitCode: 0,
        stderr: expect.stringContaining("Verified OK"),
      });
      const altered = JSON.stringify({
        ...envelope,
        payload: btoa(atob(envelope.payload).replace("a.js", "c.js")),
      });
      expect((await verify(gate.box.write("altered.json", altered))).exitCode).toBe(1);
    },
  );
});
