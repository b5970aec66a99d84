import { readdirSync, rmSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";
import { writeClientTypes } from "./client-types.js";
import { DIST, fail, ROOT, readJson } from "./run.js";
import { packSmallCommand } from "./small-command.js";

// The command's dependencies are inside it, so a hook still answers while they are being installed again.
const COMMAND = {
  entryPoints: { cli: "cli/main.ts", "answer-event": "cli/hook/answer-event.ts" },
  chunkNames: "cli-[hash]",
  // jsonc-parser's main file loads its parts in a way that cannot be bundled.
  mainFields: ["module", "main"],
  // CommonJS dependencies call `require`, which an ES module lacks.
  banner: {
    js: 'import Module from "node:module"; const require = Module.createRequire(import.meta.url);',
  },
};

// CommonJS, since Node's loader of ES modules would take half as long again as Node's own start.
const HOOK = {
  entryPoints: { hook: "cli/hook/main.ts" },
  format: "cjs",
  splitting: false,
  outExtension: { ".js": ".cjs" },
  define: { "import.meta.dirname": "__dirname", "import.meta.url": "__filename" },
};

const CLIENT = { entryPoints: { client: "client/index.ts" }, chunkNames: "client-[hash]" };

// Every file lies directly in dist/, which is how local/package-root.ts finds the package.
const BUNDLES = [
  {
    entryPoints: {
      server: "server/main.ts",
      demo: "demo/main.ts",
      operator: "server/operator.ts",
      database: "server/db/embedded/child.ts",
    },
    chunkNames: "server-[hash]",
    packages: "external",
    define: { "process.env.NODE_ENV": '"production"' },
  },
  {
    entryPoints: { eval: "server/features/insights/eval/panel.ts" },
    chunkNames: "eval-[hash]",
    packages: "external",
  },
  { ...CLIENT, packages: "external" },
  COMMAND,
  HOOK,
];

/** These go into dist/cli.tgz alone. */
const SMALL_BUNDLES = [COMMAND, HOOK, CLIENT].map((options) => ({
  ...options,
  define: { ...options.define, BUILT_WITHOUT_SERVER: "true" },
  write: false,
}));

async function buildAll(bundles) {
  const shared = { absWorkingDir: ROOT, outdir: DIST, platform: "node", target: "node20", format: "esm" };
  const BUILT_VERSION = JSON.stringify(readJson("package.json").version);
  const make = ({ define, ...options }) =>
    build({
      ...shared,
      bundle: true,
      splitting: true,
      metafile: true,
      ...options,
      define: { ...define, BUILT_VERSION },
    });
  const results = await Promise.allSettled(bundles.map(make));
  if (results.some(({ status }) => status === "rejected")) fail("The build failed.");
  return results.map(({ value }) => value);
}

const outputsOf = (results) => Object.assign({}, ...results.map(({ metafile }) => metafile.outputs));

export async function bundle() {
  const outputs = outputsOf(await buildAll(BUNDLES));
  assertImportsAreShipped(outputs, Object.keys(readJson("package.json").dependencies));
  for (const file of readdirSync(DIST)) {
    if (/\.c?js$/.test(file) && !outputs[`dist/${file}`]) rmSync(join(DIST, file));
  }
  writeClientTypes();

  const small = await buildAll(SMALL_BUNDLES);
  assertImportsAreShipped(outputsOf(small), []);
  packSmallCommand(small);
}

/** Such an import would work in a checkout and fail once installed. */
function assertImportsAreShipped(outputs, shipped) {
  for (const [file, { imports }] of Object.entries(outputs)) {
    for (const { path, external } of imports) {
      if (!external || isBuiltin(path) || /^[.<]/.test(path)) continue;
      if (shipped.some((name) => path === name || path.startsWith(`${name}/`))) continue;
      fail(`${file} imports ${path}, which is not among its package's dependencies.`);
    }
  }
}
