// `npm run build` builds what has changed. Name stages (prisma, code, pages) to build only those; --force rebuilds.
import { parseArgs } from "node:util";
import { installDependencies } from "./dependencies.js";
import { fail } from "./run.js";
import { buildStages, STAGES } from "./stages.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { force: { type: "boolean" } },
});
const names = Object.keys(STAGES);
const unknown = positionals.find((name) => !names.includes(name));
if (unknown) fail(`There is no stage "${unknown}". Choose from ${names.join(", ")}.`);

// The other stages read the Prisma client.
const chosen = names.filter((name) => name === "prisma" || !positionals.length || positionals.includes(name));
installDependencies();
await buildStages(
  chosen.map((name) => STAGES[name]),
  values,
);
