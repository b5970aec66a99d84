import { expect, test } from "vitest";
import { seededDice } from "@/test/dice";
import { isolateEachTest, Work } from "@/test/evidence";
import { Repository } from "@/test/repository";

isolateEachTest();

/** These once showed a fault. `HISTORIES=100` tries that many instead. */
const SEEDS = process.env.HISTORIES ? [...Array(Number(process.env.HISTORIES)).keys()] : [2, 17, 24, 26, 53];
const STEPS = 14;
const FILES = ["a", "b"];
const COMMIT = "git add -A; git commit -q --allow-empty -m work";

// Everyone edits the same files, but each edit has a line of its own, so that git itself meets no conflict.
test.each(SEEDS)("the change is just the agent's edits, in random history %i", async (seed) => {
  const dice = seededDice(seed);
  const text = Array.from({ length: 4 * (STEPS + 2) * 2 }, (_, line) => `line ${line}\n`).join("");
  const repository = Repository.create(Object.fromEntries(FILES.map((file) => [file, text])));
  const colleague = repository.addRemote();
  const expected: string[] = [];
  let line = 0;
  function edit(clone: Repository, author: string) {
    line += 4;
    const [file, isNew] = dice(4) ? [FILES[dice(FILES.length)], false] : [`new-${line}`, true];
    const added = `${author} ${line}\n`;
    clone.write({ [file]: isNew ? added : clone.read(file).replace(`line ${line}\n`, added) });
    if (author === "agent") expected.push(`+${author} ${line}`, ...(isNew ? [] : [`-line ${line}`]));
  }
  function colleaguePushes() {
    colleague.git("pull", "-q");
    edit(colleague, "colleague");
    colleague.shell(`${COMMIT}; git push -q`);
  }
  const pull = () => repository.shell(`${COMMIT}; git pull -q ${["--rebase", "--no-rebase"][dice(2)]}`);

  edit(repository, "user");
  repository.commit();
  edit(repository, "user");
  const work = await Work.start(repository);
  const steps = {
    edit: () => edit(repository, "agent"),
    commit: () => repository.shell(COMMIT),
    amend: () => repository.shell(`${COMMIT}; git commit -q --amend --allow-empty -m again`),
    look: () => work.change(),
    pull() {
      colleaguePushes();
      pull();
    },
    push() {
      pull();
      repository.git("push", "-q");
    },
    sideBranch() {
      repository.shell(`${COMMIT}; git switch -qc side`);
      edit(repository, "agent");
      repository.shell(`${COMMIT}; git switch -q main; git merge -q --no-ff side; git branch -qD side`);
    },
    async visitRemote() {
      colleaguePushes();
      repository.shell(`${COMMIT}; git fetch -q; git switch -q --detach origin/main`);
      if (dice(2)) await work.change();
      repository.git("switch", "-q", "main");
    },
    userEdits: () => work.betweenTurns(() => edit(repository, "user")),
    userPulls: () => work.betweenTurns(() => steps.pull()),
    async userStashes() {
      await work.betweenTurns(() => repository.git("stash", "-qu"));
      await work.betweenTurns(() => repository.shell('test -z "$(git stash list)" || git stash pop -q'));
    },
  };
  const names = [...Object.keys(steps), "edit", "edit"];
  const story: string[] = [];
  while (story.length < STEPS) {
    story.push(names[dice(names.length)]);
    await steps[story.at(-1)]();
  }
  const { files } = await work.change();
  const lines = files.flatMap(({ diff }) => diff.match(/^[+-].*/gm) ?? []);
  expect(lines.sort(), story.join(", ")).toEqual(expected.sort());
});
