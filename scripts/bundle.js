import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join, relative } from "node:path";
import { build } from "esbuild";
import { fail, installed, ROOT, readJson, run } from "./run.js";

const DIST = join(ROOT, "dist");
const OWN_IMPORT = /(from |import\(?\s?)"((?:@\/|\.)[^"]*?)(?:\.[jt]s)?"/g;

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
  { entryPoints: { client: "client/index.ts" }, chunkNames: "client-[hash]", packages: "external" },
  // The command's dependencies are inside it, so a hook still answers while they are being installed again.
  {
    entryPoints: { cli: "cli/main.ts", "answer-event": "cli/hook/answer-event.ts" },
    chunkNames: "cli-[hash]",
    // jsonc-parser's main file loads its parts in a way that cannot be bundled.
    mainFields: ["module", "main"],
    // CommonJS dependencies call `require`, which an ES module lacks.
    banner: {
      js: 'import Module from "node:module"; const require = Module.createRequire(import.meta.url);',
    },
  },
  // CommonJS, since Node's loader of ES modules would take half as long again as Node's own start.
  {
    entryPoints: { hook: "cli/hook/main.ts" },
    format: "cjs",
    splitting: false,
    outExtension: { ".js": ".cjs" },
    define: { "import.meta.dirname": "__dirname" },
  },
];

export async function bundle() {
  const shared = { absWorkingDir: ROOT, outdir: DIST, platform: "node", target: "node20", format: "esm" };
  const make = (options) => build({ ...shared, bundle: true, splitting: true, metafile: true, ...options });
  const results = await Promise.allSettled(BUNDLES.map(make));
  if (results.some(({ status }) => status === "rejected")) fail("The build failed.");

  const outputs = Object.assign({}, ...results.map(({ value }) => value.metafile.outputs));
  assertImportsAreShipped(outputs);
  for (const file of readdirSync(DIST)) {
    if (/\.c?js$/.test(file) && !outputs[`dist/${file}`]) rmSync(join(DIST, file));
  }
}

/** Such an import would work in a checkout and fail once installed. */
function assertImportsAreShipped(outputs) {
  const shipped = Object.keys(readJson("package.json").dependencies);
  for (const [file, { imports }] of Object.entries(outputs)) {
    for (const { path, external } of imports) {
      if (!external || isBuiltin(path) || /^[.<]/.test(path)) continue;
      if (shipped.some((name) => path === name || path.startsWith(`${name}/`))) continue;
      fail(`${file} imports ${path}, which is not among the dependencies in package.json.`);
    }
  }
}

export function writeClientTypes() {
  const types = join(DIST, "types");
  rmSync(types, { recursive: true, force: true });
  run(installed("tsc"), ["--project", "tsconfig.client.json"], { quiet: true });

  // The compiler leaves import paths as written, and only this project knows `@/` or may omit the extension.
  for (const name of readdirSync(types, { recursive: true }).filter((path) => path.endsWith(".d.ts"))) {
    const file = join(types, name);
    const portable = readFileSync(file, "utf8").replace(OWN_IMPORT, (_match, keyword, path) => {
      const target = path.startsWith("@/") ? join(types, path.slice(2)) : join(dirname(file), path);
      const module = existsSync(join(target, "index.d.ts")) ? join(target, "index") : target;
      return `${keyword}"./${relative(dirname(file), module)}.js"`;
    });
    writeFileSync(file, portable);
  }
}
