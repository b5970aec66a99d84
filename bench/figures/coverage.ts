import assert from "node:assert";
import { randomUUID } from "node:crypto";
import { execa } from "execa";
import {
  type Figure,
  interleave,
  median,
  repeat,
  reported,
  slowdown,
  spread,
  timed,
} from "@/bench/lab/figure";
import type { Lab } from "@/bench/lab/lab";
import { COMMAND } from "@/test/harness/processes";
import { BASE, CHECKOUT, changedFile, evidence } from "@/test/sample-evidence";

const SIZES = { "3 files": 3, "1,000 files": 1000 };
const COMMITS = 200;

/** `countersign signed` on the embedded database, and the search behind it as signed runs pile up on one file. */
export async function coverage(lab: Lab): Promise<Figure[]> {
  const site = await lab.countersign((await lab.model()).variables, "embedded");
  const env = {
    COUNTERSIGN_DATA: site.settings.COUNTERSIGN_DATA,
    PATH: process.env.PATH,
    HOME: lab.folder(),
  };
  const figures: Figure[] = [];

  for (const [size, count] of Object.entries(SIZES)) {
    const options = { env, extendEnv: false, cwd: lab.folder() };
    const shell = (script: string) => execa("sh", ["-ec", script], options);
    const command = (...words: string[]) =>
      execa(process.execPath, [COMMAND, ...words], { ...options, reject: false });
    async function time(name: string, exitCode: number, ...words: string[]) {
      const side = () => timed(async () => assert.equal((await command(...words)).exitCode, exitCode));
      const { times } = await interleave({ times: side }, lab.quick ? 3 : 7);
      figures.push(reported(`${name}, ${size}, ms`, median(times), spread(times, "ms")));
    }
    await shell(`git init -qb main; git config user.name bench; git config user.email bench@example.test
      for file in $(seq ${count}); do seq -f "${randomUUID()} $file %g" 400 > file-$file; done
      git add -A; git commit -qm start; git switch -qc feature; sed -i '5s/^/signed /' file-*`);
    const { id } = JSON.parse((await command("finish", "--request", "Mark them.", "--json")).stdout);
    await shell("git commit -qam work");
    await time("`signed`", 0, "signed", "--head", "HEAD");
    await time("`receipt`", 0, "receipt", id);
    // Each commit changes one of twenty files that the branch changed too.
    await shell(`git switch -q main
      for line in $(seq ${COMMITS}); do
        sed -i "$((line + 100))s/^/theirs /" file-$((line % ${Math.min(count, 20)} + 1)); git commit -qam theirs
      done
      git switch -q feature; git rebase -q main`);
    await time(`\`signed\` after a rebase over ${COMMITS} commits`, 0, "signed", "--head", "HEAD");
    await shell("echo stray >> file-1; git commit -qam stray");
    await time("`signed` after one more edit", 1, "signed", "--head", "HEAD");
  }

  const [few, many] = [100, lab.quick ? 1000 : 10_000];
  const version = (path: string, index: number) => changedFile(path, String(index)).after;
  async function searchAfter(runs: number) {
    const path = `hot-${runs}.js`;
    await repeat(runs, 8, async (index) => {
      const { id } = await site.agent.post("/runs", {
        scope: "tasks",
        request: "Go on.",
        checkout: CHECKOUT,
      });
      await site.agent.post(`/runs/${id}/base`, { base: BASE });
      const files = [changedFile(path, String(index + 1), { before: version(path, index) })];
      await site.agent.post(`/runs/${id}/evidence`, {
        attempt: 1,
        evidence: evidence("", [], { files }),
        wait: 50,
      });
    });
    const at = (index: number) => [{ path, version: version(path, index) }];
    const search = () => site.agent.post("/attempts/search", { results: at(runs), bases: at(runs - 5) });
    return () => timed(async () => assert.equal((await search()).items.length, 5));
  }
  const samples = await interleave({ small: await searchAfter(few), large: await searchAfter(many) }, 51, 5);
  return [
    ...figures,
    slowdown(`Finding a branch's runs among ${many} on its file, against ${few}`, samples, 1.5),
  ];
}
