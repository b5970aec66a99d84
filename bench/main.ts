// `npm run bench [-- --quick --json GROUP…]`. docs/performance.md describes the method.
import { availableParallelism, cpus, loadavg } from "node:os";
import { parseArgs } from "node:util";
import { type Figure, rounded } from "./lab/figure";
import { Lab } from "./lab/lab";

const GROUPS = [
  "loop",
  "traces",
  "lists",
  "crowd",
  "pages",
  "change",
  "history",
  "memory",
  "interfaces",
  "evidence",
  "work",
  "coverage",
  "features",
];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { quick: { type: "boolean", default: false }, json: { type: "boolean", default: false } },
});
const unknown = positionals.find((name) => !GROUPS.includes(name));
if (unknown) {
  console.error(`There is no group "${unknown}". Choose from ${GROUPS.join(", ")}.`);
  process.exit(2);
}

const say = values.json ? console.error : console.log;
say(
  `Node ${process.version}, ${availableParallelism()} × ${cpus()[0]?.model}, load ${loadavg()[0]}. Models are scripted.`,
);

// `features` has no target, and takes its time.
const usual = GROUPS.filter((name) => name !== "features" || !values.quick);
const figures: Figure[] = [];
for (const group of positionals.length > 0 ? positionals : usual) {
  const lab = new Lab(values.quick);
  const start = Date.now();
  try {
    const measured: Figure[] = await (await import(`./figures/${group}`))[group](lab);
    say(`\n${group} (${Math.round((Date.now() - start) / 1000)} s)`);
    for (const { name, value, target, holds, detail } of measured) {
      const mark = holds === null ? "      " : holds ? "holds " : "MISSED";
      say(
        `  ${mark} ${name}: ${rounded(value)}${target === null ? "" : ` (target ${target})`}${detail && `\n         ${detail}`}`,
      );
    }
    figures.push(...measured);
  } finally {
    await lab.close();
  }
}

if (values.json) {
  const judged = figures.filter(({ target }) => target !== null);
  console.log(
    JSON.stringify(
      judged.map(({ name, value, target, holds }) => ({ name, value: rounded(value), target, holds })),
    ),
  );
}
