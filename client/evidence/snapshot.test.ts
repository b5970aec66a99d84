import { chmodSync, existsSync, readdirSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { isolateEachTest, Work } from "@/test/evidence";
import { Repository, temporaryFolder } from "@/test/repository";
import { describeCheckout, openCheckout } from "./checkout";
import { snapshot } from "./snapshot";

isolateEachTest();

const everyFile = (repository: Repository) => repository.shell("find . -type f -exec cksum {} + | sort");
const committedTree = (repository: Repository) => repository.shell("git add --all; git write-tree");
const treeOf = async ({ root }: Repository) => snapshot(await openCheckout(root));

/** Puts a script named git first on PATH. */
function fakeGit(script: string) {
  const programs = new Repository(temporaryFolder());
  programs.write({ git: `#!/bin/sh\n${script}\n` });
  chmodSync(programs.path("git"), 0o755);
  vi.stubEnv("PATH", programs.root);
}

describe("a checkout", () => {
  test("is found from a subfolder, and not outside a working tree", async () => {
    const repository = Repository.create({ "src/a": "1" });
    const checkout = await openCheckout(repository.path("src"));
    expect(checkout.root).toBe(repository.root);
    expect(statSync(checkout.storage).mode & 0o777).toBe(0o700);
    expect(await openCheckout(temporaryFolder())).toBeUndefined();
    expect(await openCheckout(repository.path(".git"))).toBeUndefined();
  });

  test("may have any name", async () => {
    const outer = Repository.create();
    const repository = new Repository(outer.path('a: "é"\nb'));
    outer.git("init", "-q", repository.root);
    repository.write({ a: "1" });
    const tree = committedTree(repository);
    const work = await Work.start(repository);
    repository.write({ a: "2" });
    expect([work.baseline.base, await work.lines()]).toEqual([tree, { a: "-1 +2" }]);
  });

  test("names the cause when git is old, missing or refuses", async () => {
    const { root } = Repository.create();
    fakeGit(
      'case "$3" in version) echo git version 2.39.0;; *) echo "fatal: detected dubious ownership" >&2; exit 128;; esac',
    );
    await expect(openCheckout(root)).rejects.toThrow("dubious ownership");
    fakeGit("echo git version 2.25.1");
    await expect(openCheckout(root)).rejects.toThrow(
      "needs git 2.32 or later, but this is git version 2.25.1",
    );
    vi.stubEnv("PATH", temporaryFolder());
    await expect(openCheckout(root)).rejects.toThrow("git was not found");
  });

  test("is described without credentials", async () => {
    const repository = Repository.create();
    const checkout = await openCheckout(repository.root);
    expect(await describeCheckout(checkout)).toEqual({
      repository: repository.root,
      branch: "main",
      commit: null,
    });
    repository.commit();
    repository.git("switch", "-q", "--detach");
    for (const [address, shown] of Object.entries({
      "https://me:p@ss@example.test/a.git?token=1#x": "https://example.test/a.git",
      "https://me:pa/ss@example.test/a.git": "https://example.test/a.git",
      "https://token@example.test:8443/@team/a": "https://example.test:8443/@team/a",
      "https://example.test/@team/a": "https://example.test/@team/a",
      "git@example.test:team/a.git": "example.test:team/a.git",
    })) {
      repository.git("config", "remote.upstream.url", address);
      const commit = repository.git("rev-parse", "HEAD");
      expect(await describeCheckout(checkout)).toEqual({ repository: shown, branch: null, commit });
    }
  });
});

describe("a snapshot", () => {
  test("is the tree that a commit would hold, whatever git's variables say, and changes nothing", async () => {
    const repository = Repository.create({
      a: "1",
      b: "1",
      "d/e": "1",
      "l/f": "1",
      "--add": "1",
      ".gitignore": "*.log\n",
    });
    repository.write({
      "forced.log": "1",
      "other.log": "1",
      staged: "1",
      intended: "1",
      a: "2",
      "--add": null,
    });
    repository.shell(
      "git add -f forced.log staged; git add -N intended; echo 2 > staged; git update-index --split-index",
    );
    repository.shell("rm -r b d l; mkdir b; echo 1 > b/c; echo 1 > d; ln -s b l; chmod +x a; mkfifo pipe");
    const before = everyFile(repository);
    for (const name of ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"]) vi.stubEnv(name, temporaryFolder());
    const trees = await Promise.all([treeOf(repository), treeOf(repository), treeOf(repository)]);
    await (await Work.start(repository, { ref: "HEAD" })).change();
    expect(everyFile(repository)).toBe(before);
    expect(trees).toEqual(Array(3).fill(committedTree(repository)));
  });

  test("is not stopped by the user's lock, a killed snapshot's remains or a socket", async () => {
    const repository = Repository.create({ a: "1\n", b: "1\n" });
    const work = await Work.start(repository);
    repository.write({ ".git/index.lock": "", a: "2\n", b: null });
    new Repository(work.checkout.storage).write({ "scratch/job-x/index.lock": "", "sha1.git/HEAD": null });
    const server = createServer().listen(repository.path("b"));
    onTestFinished(() => void server.close());
    await openCheckout(repository.root);
    expect(await work.lines()).toEqual({ a: "-1 +2", b: "-1" });
  });

  test("runs nothing that the user's settings name, and gives the same change under them", async () => {
    const repository = Repository.create({ é: "1\n\n2\n", ".gitattributes": "* diff=mine\n" });
    const work = await Work.start(repository);
    repository.write({ é: "1\n\n3\n", added: "1\n" });
    const usual = await work.change();
    const trap = new Repository(temporaryFolder());
    trap.write({ "post-index-change": `#!/bin/sh\ntouch ${trap.path("ran")}\n` });
    const program = trap.path("post-index-change");
    chmodSync(program, 0o755);
    repository.shell('git replace "$(git rev-parse HEAD:é)" "$(echo other | git hash-object -w --stdin)"');
    const settings = `[core]\nhooksPath=${trap.root}\nfsmonitor=${program}\npager=${program}\nsplitIndex\nignoreStat\nquotePath
      [diff]\nexternal=${program}\nnoprefix\ncontext=0\nsuppressBlankEmpty\nrenames=copies\norderFile=missing
      [diff "mine"]\ntextconv=${program}\nbinary\n[i18n]\nlogOutputEncoding=UTF-16\n[color]\nui=always\n[log]\nshowSignature\ndate=relative\n`;
    repository.write({ ".git/config": repository.read(".git/config") + settings });
    vi.stubEnv("GIT_DIFF_OPTS", "-u0");
    expect(await work.change()).toEqual(usual);
    expect(existsSync(trap.path("ran"))).toBe(false);
  });

  test("uses the filters that were there at the start, and no others", async () => {
    const repository = Repository.create({ ".gitattributes": "a filter=upper\nb filter=late\n" });
    repository.git("config", "filter.upper.clean", "tr a-z A-Z");
    const work = await Work.start(repository);
    repository.write({ a: "one\n", b: "two\n" });
    repository.git("config", "filter.upper.clean", "touch ran; cat");
    repository.shell("git config filter.late.process 'touch ran'; git config filter.late.required true");
    expect(await work.lines()).toEqual({ a: "+ONE", b: "+two" });
    expect(await work.signs()).toContain("hidden_change .git/config");
    await snapshot(work.checkout, work.baseline);
    await Work.start(repository, { inherit: [work.baseline] });
    expect(existsSync(repository.path("ran"))).toBe(false);
  });

  test("holds LFS pointers, which hide no text that the base did not put there", async () => {
    const repository = Repository.create();
    repository.git("lfs", "install", "--local", "--skip-repo");
    const track = (pattern) => `${pattern} filter=lfs diff=lfs merge=lfs -text\n`;
    repository.commit({ ".gitattributes": track("*.bin"), "a.bin": "1", "a.js": "1\n" });
    const work = await Work.start(repository);
    repository.write({ ".gitattributes": track("*.bin") + track("*.js"), "a.bin": "12345", "a.js": "22\n" });
    const before = everyFile(repository);
    const { files, result } = await work.change();
    expect(files.slice(1)).toMatchObject([
      { path: "a.bin", unread: "binary", bytes: 5 },
      { path: "a.js", diff: "@@ -1 +1 @@\n-1\n+22\n" },
    ]);
    expect(everyFile(repository)).toBe(before);
    expect(result).toBe(committedTree(repository));
  });

  test("sees edits that git was told not to watch", async () => {
    const repository = Repository.create({ a: "1\n", b: "1\n", c: "1\n" });
    const work = await Work.start(repository);
    repository.shell("git update-index --assume-unchanged a b; git update-index --skip-worktree b c");
    repository.write({ a: "2\n", b: "2\n", c: null });
    expect(await work.lines()).toEqual({ a: "-1 +2", b: "-1 +2", c: "-1" });
  });

  test("takes a sparse checkout for no deletion", async () => {
    const repository = Repository.create({ "in/a": "1\n", "out/b": "1\n", "out/c": "1\n" });
    repository.git("sparse-checkout", "set", "--cone", "--sparse-index", "in");
    const work = await Work.start(repository, { ref: "HEAD" });
    repository.write({ "in/a": "2\n", "out/b": "2\n", "out/new": "2\n" });
    expect(await work.lines()).toEqual({ "in/a": "-1 +2", "out/b": "-1 +2", "out/new": "+2" });
  });

  test("reads a large untracked file once, until it changes", async () => {
    const log = join(temporaryFolder(), "log");
    const repository = Repository.create({ ".gitattributes": "large filter=count\n" });
    repository.git("config", "filter.count.clean", `mktemp ${log}XXXXXX >/dev/null; cat`);
    const reads = () => readdirSync(join(log, "..")).length;
    repository.write({ large: Buffer.alloc(2e6) });
    vi.setSystemTime(Date.now() + 60_000);
    onTestFinished(() => void vi.useRealTimers());
    const first = await treeOf(repository);
    const readsAtFirst = reads();
    expect([await treeOf(repository), reads()]).toEqual([first, readsAtFirst]);
    repository.write({ large: Buffer.alloc(2e6, 1) });
    expect(await treeOf(repository)).toBe(committedTree(repository));
  });

  test("names what it may not read", async () => {
    const repository = Repository.create({ a: "1\n" });
    const { baseline } = await Work.start(repository);
    repository.shell("echo 2 > a; mkdir closed; chmod 0 a closed");
    const script = `
      import { openCheckout } from "@/client/evidence/checkout";
      import { readChange } from "@/client/evidence/change";
      const { change } = await readChange(await openCheckout(process.argv[1]), JSON.parse(process.argv[2]), []);
      console.log(JSON.stringify(change.signs));`;
    // Root reads every file, unless it gives that right up.
    const bound = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];
    const node = [process.execPath, "--import=tsx", "--input-type=module", "--eval", script];
    const { stdout } = await execa`${bound} ${node} ${repository.root} ${JSON.stringify(baseline)}`;
    expect(JSON.parse(stdout)).toMatchObject([
      { kind: "hidden_change", path: null, detail: expect.stringMatching(/closed.*Permission denied/) },
      { kind: "hidden_change", path: "a", detail: "may not be read, so it is left out." },
    ]);
    chmodSync(repository.path("closed"), 0o700);
  });
});

describe("repositories inside the checkout", () => {
  test("a submodule's new commit is listed, and its uncommitted change is a sign", async () => {
    const repository = Repository.create({ a: "1" });
    repository.git(
      "-c",
      "protocol.file.allow=always",
      "submodule",
      "-q",
      "add",
      Repository.create({ b: "1" }).root,
      "sub",
    );
    repository.git("config", "submodule.sub.ignore", "all");
    repository.commit({ "sub/earlier": "1" });
    const work = await Work.start(repository);
    expect(await work.change()).toMatchObject({ files: [], signs: [] });
    repository.write({ "sub/b": "2", "sub/.gitattributes": "* filter=late\n" });
    repository.git("-C", "sub", "config", "filter.late.clean", "touch ran; cat");
    expect([await work.lines(), await work.signs()]).toEqual([{}, ["hidden_change sub"]]);
    expect(existsSync(repository.path("sub/ran"))).toBe(false);
    repository.shell(
      "cd sub; git config --unset filter.late.clean; git add -A; git -c user.name=a -c user.email=a@example.test commit -qm b",
    );
    expect([await work.lines(), await work.signs()]).toEqual([{ sub: "submodule" }, []]);
  });

  test("a new one with no commit is a sign", async () => {
    const repository = Repository.create({ a: "1" });
    const work = await Work.start(repository);
    repository.shell("git init -q nested; echo 1 > nested/b");
    expect([await work.lines(), await work.signs()]).toEqual([{}, ["hidden_change nested"]]);
  });
});
