import assert from "node:assert";
import { execFile } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { type Figure, interleave, slowdown, timed } from "@/bench/lab/figure";
import type { Lab } from "@/bench/lab/lab";
import { beginTurn, startBaseline } from "@/client/evidence/baseline";
import { readChange } from "@/client/evidence/change";
import { openCheckout } from "@/client/evidence/checkout";

const FILES = 50_000;
const CHANGE = { edited: 170, added: 20, deleted: 10 };

const pathOf = (file: number) => `packages/p${file % 50}/src/m${Math.floor(file / 50) % 50}/file-${file}.ts`;
const source = (file: number, round = 0) =>
  Array.from(
    { length: 10 },
    (_, part) =>
      `export function f${file}_${part}(value: number) {\n  return value + ${part === 5 ? round : 0};\n}\n`,
  ).join("\n");

/** Collecting a change against `git status`. Each round edits the files anew, so that no result can be reused. */
export async function evidence(lab: Lab): Promise<Figure[]> {
  const [root, environment] = [lab.folder(), process.env];
  process.env = { ...environment, COUNTERSIGN_DATA: lab.folder() };
  lab.defer(() => {
    process.env = environment;
  });
  const settings = ["-c", "user.name=bench", "-c", "user.email=bench@example.test", "-c", "gc.auto=0"];
  const git = (...words: string[]) => promisify(execFile)("git", [...settings, ...words], { cwd: root });
  function write(path: string, text: string) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }

  for (let file = 0; file < FILES; file++) write(pathOf(file), source(file));
  write(".gitignore", "node_modules/\ndist/\n*.log\n.env\n");
  // Git reads a file again while it is as new as the index, which would slow `git status` too.
  await sleep(1100);
  await git("init", "--quiet");
  await git("-c", "core.bigFileThreshold=1", "add", "--all");
  await git("commit", "--quiet", "--message=Start");
  await git("repack", "-dq");
  const checkout = await openCheckout(root);
  const baseline = await beginTurn(checkout, (await startBaseline(checkout)).baseline);

  const spreadOut = (index: number) => index * 247;
  for (let index = 0; index < CHANGE.deleted; index++)
    rmSync(join(root, pathOf(spreadOut(CHANGE.edited + index))));
  let round = 0;
  async function collect() {
    round++;
    for (let index = 0; index < CHANGE.edited; index++)
      write(pathOf(spreadOut(index)), source(spreadOut(index), round));
    for (let index = 0; index < CHANGE.added; index++)
      write(pathOf(FILES + index), `export const added${index} = ${round};\n`);
    return timed(async () => {
      const { change } = await readChange(await openCheckout(root), baseline, ["npm test"]);
      assert.equal(change.files.filter(({ diff }) => diff).length, 200);
    });
  }
  const samples = await interleave(
    { large: collect, small: () => timed(() => git("status")) },
    lab.quick ? 7 : 21,
    2,
  );
  return [slowdown("Collecting a change of 200 in 50,000 files, times `git status`", samples, 3)];
}
