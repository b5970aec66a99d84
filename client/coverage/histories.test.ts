import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createClient } from "@/client/index";
import { editLine, judgeChange, numberedLines } from "@/test/branch";
import { type Gate, startGate } from "@/test/command";
import { seededDice } from "@/test/dice";
import { isolateEachTest } from "@/test/evidence";
import { KEY } from "@/test/harness/caller";
import { observedRuns } from "@/test/observed-runs";
import { Repository, temporaryFolder } from "@/test/repository";

isolateEachTest();
let gate: Gate;
beforeAll(async () => {
  gate = await startGate();
});
afterAll(() => gate.stop());

/** `HISTORIES=100` tries that many instead. */
const SEEDS = process.env.HISTORIES ? [...Array(Number(process.env.HISTORIES)).keys()] : [1, 2, 3, 4];
const STEPS = 12;
const FILES = ["a", "b", "c"];
const COMMIT = "git add -A; git commit -q --allow-empty -m work";

// Everyone edits the same files, but each edit has a line of its own, so that git itself meets no conflict.
test.each(SEEDS)("coverage says yes just where every edit is signed, in random history %i", async (seed) => {
  const dice = seededDice(seed);
  const pick = (choices) => choices[dice(choices.length)];
  const mark = randomUUID();
  const repository = Repository.create(
    Object.fromEntries(FILES.map((file) => [file, `${mark}\n${numberedLines(200, file)}`])),
  );
  const colleague = repository.addRemote();
  repository.git("switch", "-qc", "feature");
  const free = Array.from({ length: 60 }, (_, index) => 3 * index);
  function edit(clone: Repository, author: string, file = pick(FILES)): string {
    const [line] = free.splice(dice(free.length), 1);
    editLine(clone, file, `${file} ${line}`, `${author} ${line}\n${dice(2) ? "more" : "and\nmore"} ${line}`);
    return file;
  }
  const works = [];
  const added: string[] = [];
  function agentsEdit(): string {
    if (dice(3)) return edit(repository, "agent");
    const [name, isNew] =
      added.length > 0 && dice(2) ? [added.pop(), false] : [`new-${story.length}-${dice(1000)}`, true];
    repository.write({ [name]: isNew ? `${mark} ${name}\n` : null });
    if (isNew) added.push(name);
    return name;
  }
  function fetch() {
    for (let pushes = dice(2); pushes >= 0; pushes--) {
      edit(colleague, "colleague");
      colleague.shell(`${COMMIT}; git push -q`);
    }
    repository.shell(`${COMMIT}; git fetch -q`);
  }
  const steps = {
    async sign() {
      const paths = new Set<string>();
      const work = await judgeChange(gate.server, repository, () => {
        paths.add(edit(repository, "agent"));
        for (let edits = dice(3); edits > 0; edits--) paths.add(agentsEdit());
      });
      works.push({ ...work, paths });
    },
    commit: () => repository.shell(COMMIT),
    amend: () => repository.shell(`${COMMIT}; git commit -q --amend --allow-empty -m again`),
    squash: () =>
      repository.shell(`${COMMIT}; git reset -q --soft $(git merge-base origin/main HEAD); ${COMMIT}`),
    rebase() {
      fetch();
      repository.git("rebase", "-q", "origin/main");
    },
    merge() {
      fetch();
      repository.git("merge", "-q", "origin/main");
    },
    fetch,
  };
  const story = [];
  while (story.length < STEPS) {
    story.push(story.length === 0 ? "sign" : pick([...Object.keys(steps), "sign", "sign", "rebase"]));
    await steps[story.at(-1)]();
  }

  // As in CI: a new clone has none of the versions that a squash or a rebase left behind.
  const client = createClient({ url: gate.server.url, key: KEY });
  async function inCi() {
    repository.shell(`${COMMIT}; git push -qf origin HEAD:refs/heads/feature`);
    const clone = new Repository(temporaryFolder());
    clone.git("clone", "-q", "--no-local", "--template=", repository.git("remote", "get-url", "origin"), ".");
    const { signed, uncovered } = await client.getCoverage({ folder: clone.root, head: "origin/feature" });
    return { signed, named: uncovered.map(({ path }) => path) };
  }
  expect(await client.getCoverage({ folder: repository.root }), story.join()).toMatchObject({ signed: true });
  expect(await inCi(), story.join()).toEqual({ signed: true, named: [] });

  const touched = pick([...pick(works).paths].filter((path) => FILES.includes(path)));
  const strays = {
    edit: () => edit(repository, "stray"),
    dropLine: () =>
      editLine(repository, touched, /^agent \d+$/m.exec(repository.read(touched))[0], "") ?? touched,
    mode: () => repository.shell(`chmod +x ${touched}; echo ${touched}`),
    deletion: () => repository.shell(`rm ${touched}; echo ${touched}`),
    newFile: () => repository.shell("echo stray > stray; echo stray"),
    undoColleague() {
      edit(colleague, "colleague", touched);
      colleague.shell(`${COMMIT}; git push -q`);
      return repository.shell(`git fetch -q; git merge -q -s ours origin/main; echo ${touched}`);
    },
    async revocation() {
      const work = pick(works);
      await observedRuns(gate.server).revoke(work);
      return [...work.paths][0];
    },
  };
  const kind = pick(Object.keys(strays));
  const file = await strays[kind]();
  story.push(kind);
  // Nothing that follows may wash the stray edit clean.
  // A rebase drops a merge commit with its edits, and two kinds would meet a conflict.
  const update = kind === "undoColleague" ? "merge" : pick(["rebase", "merge"]);
  for (const name of ["deletion", "dropLine"].includes(kind) ? ["squash"] : [update, "sign", "squash"]) {
    story.push(name);
    await steps[name]();
  }
  expect(await inCi(), story.join()).toEqual({ signed: false, named: expect.arrayContaining([file]) });
});
