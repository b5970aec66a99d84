import { describe, expect, test } from "vitest";
import { isolateEachTest, Work } from "@/test/evidence";
import { Repository, temporaryFolder } from "@/test/repository";

isolateEachTest();

/** Twelve numbered lines, with some replaced. */
const text = (lines = {}) =>
  Array.from({ length: 12 }, (_, index) => `${lines[index + 1] ?? index + 1}\n`).join("");
const project = () => Repository.create({ a: text(), b: text(), c: text() });
const AGENT = text({ 2: "agent" });
const AGENTS = { a: "-2 +agent" };

function push(colleague: Repository, files) {
  colleague.git("pull", "--quiet");
  colleague.commit(files);
  colleague.git("push", "--quiet");
}

describe("the agent's own work stays its own", () => {
  test.each(
    Object.entries({
      "left as it is": "true",
      committed: "git commit -qam work",
      "amended into the user's commit": "git commit -qa --amend -m work",
      "squashed with the user's commit":
        "git commit -qam work; git reset -q --soft HEAD~2; git commit -qm both",
      "stashed and popped": "git stash -q; git stash pop -q",
      "merged from a side branch":
        "git switch -qc side; git commit -qam work; git switch -q main; git merge -q --no-ff side",
      "pushed, dropped and pulled":
        "git commit -qam work; git push -q; git reset -q --hard HEAD~; git pull -q",
      "backdated, pushed and pulled":
        "GIT_COMMITTER_DATE=2001-01-01T00:00 git -c user.email=x@example.test commit -qam work; git push -q; git reset -q --hard HEAD~; git pull -q",
      "committed with no reflog":
        "git config core.logAllRefUpdates false; rm -r .git/logs; git commit -qam work; git push -q; git reset -q --hard HEAD~; git pull -q",
    }),
  )("%s", async (_, script) => {
    const repository = project();
    repository.commit({ b: text({ 1: "earlier" }) });
    repository.addRemote();
    const work = await Work.start(repository);
    repository.write({ a: AGENT });
    repository.shell(script);
    expect(await work.lines()).toEqual(AGENTS);
  });

  test("from a sub-agent's worktree that is gone", async () => {
    const repository = project();
    const colleague = repository.addRemote();
    const work = await Work.start(repository);
    repository.git("worktree", "add", "-qb", "sub", ".agents/sub");
    new Repository(repository.path(".agents/sub")).commit({ a: AGENT });
    expect(await work.change()).toMatchObject({ files: [], signs: [] });
    repository.shell("git push -q origin sub:main; git worktree remove .agents/sub; git branch -qD sub");
    push(colleague, { a: text({ 2: "agent", 9: "theirs" }), b: "theirs\n" });
    repository.git("pull", "-q");
    expect(await work.lines()).toEqual(AGENTS);
  });

  test("when it comes back in a colleague's squash merge", async () => {
    const repository = project();
    const colleague = repository.addRemote();
    const work = await Work.start(repository);
    repository.git("switch", "-qc", "topic");
    repository.commit({ a: AGENT });
    push(colleague, { a: text({ 2: "agent", 9: "theirs" }), b: "theirs\n" });
    repository.shell("git switch -q main; git pull -q");
    expect(await work.lines()).toEqual(AGENTS);
  });

  test("when it throws away the user's commit", async () => {
    const repository = project();
    repository.commit({ a: text({ 2: "user" }) });
    const work = await Work.start(repository);
    repository.git("reset", "-q", "--hard", "HEAD~");
    expect(await work.lines()).toEqual({ a: "-user +2" });
  });

  test("when the user stashes it, edits the file, and pops it a turn later", async () => {
    const repository = project();
    const work = await Work.start(repository);
    repository.write({ a: AGENT, added: "new\n" });
    await work.betweenTurns(() => repository.git("stash", "-qu"));
    expect(await work.change()).toMatchObject({ files: [], signs: [] });
    await work.betweenTurns(() => {
      repository.commit({ a: text({ 9: "user" }) });
      repository.git("stash", "pop", "-q");
    });
    expect(await work.lines()).toEqual({ ...AGENTS, added: "+new" });
  });

  test("when the user switches branch and back, or merges a branch that it left", async () => {
    const repository = project();
    repository.git("switch", "-qc", "other");
    repository.commit({ a: text({ 2: "other" }), b: "other\n" });
    repository.git("switch", "-q", "main");
    const work = await Work.start(repository);
    repository.commit({ a: AGENT });
    repository.git("switch", "-qc", "side");
    repository.commit({ added: "new\n" });
    repository.git("switch", "-q", "main");
    await work.betweenTurns(() => repository.git("switch", "-q", "other"));
    await work.betweenTurns(() => repository.git("switch", "-q", "main"));
    expect(await work.lines()).toEqual(AGENTS);
    await work.betweenTurns(() => repository.git("merge", "-q", "side"));
    expect(await work.lines()).toEqual({ ...AGENTS, added: "+new" });
  });

  test("when the user moves its new file, or fills a folder that replaced a file", async () => {
    const repository = project();
    const work = await Work.start(repository);
    repository.write({ added: "new\n", c: null });
    await work.betweenTurns(() => repository.shell("mv added moved; mkdir c; echo user > c/inside"));
    expect(Object.keys(await work.lines())).toEqual(["c", "c/inside", "moved"]);
  });
});

describe("others' changes are left out", () => {
  test("a dirty start, even once the agent has committed it", async () => {
    const repository = project();
    const colleague = repository.addRemote();
    repository.write({ a: text({ 6: "dirty" }), notes: "mine\n" });
    const work = await Work.start(repository);
    repository.commit({ a: text({ 2: "agent", 6: "dirty" }) });
    push(colleague, { a: text({ 10: "theirs" }) });
    repository.git("pull", "-q", "--rebase");
    expect(await work.lines()).toEqual(AGENTS);
  });

  test("edits between turns, unless they touch the agent's lines", async () => {
    const repository = project();
    const work = await Work.start(repository);
    repository.write({ a: AGENT, b: AGENT });
    await work.betweenTurns(() =>
      repository.write({ a: text({ 2: "agent", 9: "user" }), b: text({ 2: "both" }), c: null }),
    );
    expect(await work.lines()).toEqual({ ...AGENTS, b: "-2 +both" });
    expect(await work.signs()).toEqual(["shared_edit b"]);
  });

  test("but not what changed in a closed turn that was never begun", async () => {
    const repository = project();
    const work = await Work.start(repository);
    await work.endTurn();
    repository.write({ a: AGENT });
    expect(await work.lines()).toEqual(AGENTS);
    expect(work.baseline.turnOpen).toBe(true);
  });

  test.each([
    "pull -q --no-rebase",
    "pull -q --rebase",
    'pull -q --no-rebase "$(git remote get-url origin)" main',
  ])("git %s, over a commit of the user's", async (command) => {
    const repository = project();
    const colleague = repository.addRemote();
    repository.commit({ c: "unpushed\n" });
    const work = await Work.start(repository);
    repository.commit({ a: AGENT });
    await work.change();
    push(colleague, { a: text({ 9: "theirs" }), b: null, added: "theirs\n" });
    repository.shell(`git ${command}`);
    expect(await work.lines()).toEqual(AGENTS);
    expect(await work.signs()).toEqual([]);
  });

  test("a switch to a branch that was there before", async () => {
    const repository = project();
    repository.git("branch", "other");
    repository.commit({ b: "main\n" });
    repository.git("switch", "-q", "other");
    repository.commit({ c: "other\n" });
    const work = await Work.start(repository);
    repository.write({ a: AGENT });
    repository.git("switch", "-q", "main");
    expect(await work.lines()).toEqual(AGENTS);
  });

  test.each([
    ["merge", "--abort"],
    ["merge", "--continue"],
    ["rebase", "--abort"],
    ["rebase", "--continue"],
  ])("an unfinished %s, and then %s", async (command, ending) => {
    const repository = project();
    const colleague = repository.addRemote();
    const work = await Work.start(repository);
    repository.commit({ a: AGENT });
    push(colleague, { a: text({ 2: "theirs" }), b: "theirs\n" });
    repository.shell(`git fetch -q; ! git ${command} origin/main`);
    expect(await work.lines()).toEqual({ a: expect.stringContaining("+<<<<<<<") });
    expect(await work.signs()).toEqual(["unfinished_merge", "shared_edit a"]);
    repository.write({ a: text({ 2: "both" }) });
    repository.shell(`git add a; git ${command} ${ending}`);
    expect(await work.lines()).toEqual(ending === "--abort" ? AGENTS : { a: "-2 +both" });
  });

  test("a pull into a linked worktree, opened from a subfolder", async () => {
    const repository = project();
    const colleague = repository.addRemote();
    const linked = new Repository(temporaryFolder());
    repository.git("worktree", "add", "-qb", "topic", linked.root);
    linked.write({ "deep/file": "x\n" });
    const work = await Work.start({ root: linked.path("deep") });
    linked.commit({ a: AGENT });
    push(colleague, { b: "theirs\n" });
    linked.shell("git pull -q --rebase origin main");
    expect(await work.lines()).toEqual(AGENTS);
    expect(work.checkout).toMatchObject({ root: linked.root, commonDir: repository.path(".git") });
  });
});

describe("a base from a ref", () => {
  test("takes in commits and uncommitted work", async () => {
    const repository = project();
    repository.commit({ a: AGENT });
    repository.write({ added: "new\n" });
    expect(await (await Work.start(repository, { ref: "HEAD~" })).lines()).toEqual({
      ...AGENTS,
      added: "+new",
    });
  });

  test.each([[], ["--object-format=sha256"]].map((options) => [options]))(
    "is empty before the first commit %j",
    async (options) => {
      const repository = Repository.create({}, ...options);
      repository.write({ first: "1\n" });
      const work = await Work.start(repository, { ref: "HEAD" });
      expect(await work.lines()).toEqual({ first: "+1" });
      repository.commit({ second: "2\n" });
      expect(await work.lines()).toEqual({ first: "+1", second: "+2" });
    },
  );

  test.each(["nowhere", "--all", "--output=x", "", "HEAD:a", "^HEAD", "HEAD..HEAD"])(
    "refuses %j",
    async (ref) => {
      await expect(Work.start(project(), { ref })).rejects.toThrow(`There is no commit "${ref}"`);
    },
  );
});

describe("inheritance", () => {
  test("takes over what is still there, without the user's edits since", async () => {
    const repository = project();
    const [kept, discarded] = [await Work.start(repository), await Work.start(repository)];
    repository.write({ b: AGENT });
    await discarded.endTurn();
    repository.write({ a: AGENT, b: text() });
    await kept.endTurn();
    repository.commit({ a: text({ 2: "agent", 9: "user" }), c: "user\n" });
    const work = await Work.start(repository, { inherit: [kept.baseline, discarded.baseline] });
    repository.write({ added: "new\n" });
    expect(work.inherited).toEqual([true, false]);
    expect(await work.lines()).toEqual({ ...AGENTS, added: "+new" });
    expect((await work.change()).files.map(({ inherited }) => inherited)).toEqual([true, false]);
  });

  test("leaves what has landed on the default branch", async () => {
    const repository = project();
    const colleague = repository.addRemote();
    const earlier = await Work.start(repository);
    repository.write({ a: AGENT });
    await earlier.endTurn();
    push(colleague, { a: text({ 2: "agent", 9: "theirs" }) });
    repository.git("fetch", "-q");
    const work = await Work.start(repository, { inherit: [earlier.baseline] });
    expect([work.inherited, await work.lines()]).toEqual([[false], {}]);
  });
});

test("a base that git gc has removed is named as the cause, and does not stop the next run", async () => {
  const repository = project();
  const work = await Work.start(repository);
  repository.write({ a: AGENT });
  await work.endTurn();
  repository.shell(
    "git commit -qa --amend -m work; git reflog expire --expire=now --all; git gc -q --prune=now",
  );
  await expect(work.change()).rejects.toThrow("`git gc` may have removed it");
  const next = await Work.start(repository, { inherit: [work.baseline] });
  expect(await next.signs()).toEqual(["hidden_change"]);
});
