import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join, relative } from "node:path";
import { build } from "esbuild";
import { fail, installed, ROOT, readJson, run } from "./run.js";

const DIST = join(ROOT, "dist");
const OWN_IMPORT = /(from |import\(?\s?)"((?:@\/|\.)[^"]*?)(?:\.[jt]s)?"/g;

/** Importing one of Node's modules runs all its lazy getters, which load streams, web crypto, fetch and more. */
const lazyBuiltins = {
  name: "lazy-builtins",
  setup(bundler) {
    bundler.onResolve({ filter: /^(?:node:|[a-z_/]+$)/ }, ({ path }) =>
      isBuiltin(path) ? { path, namespace: "builtin" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule(${JSON.stringify(path)});`,
    }));
  },
};

/** The command's dependencies are inside it, so that Node reads little at start-up. */
const COMMAND = { minifySyntax: true, minifyWhitespace: true, plugins: [lazyBuiltins] };

// Every file lies directly in dist/, which is how local/package-root.ts finds the package.
const BUNDLES = [
  {
    entryPoints: {
      server: "server/main.ts",
      demo: "demo/main.ts",
      operator: "server/operator.ts",
      database: "server/store/embedded/child.ts",
    },
    chunkNames: "server-[hash]",
    packages: "external",
    define: { "process.env.NODE_ENV": '"production"' },
  },
  {
    // The hook is in this one file, and needs no module loader: every plan pays for its start.
    ...COMMAND,
    entryPoints: { cli: "cli/main.ts" },
    format: "cjs",
    outExtension: { ".js": ".cjs" },
    splitting: false,
    external: ["./program.js"],
    define: { "import.meta.dirname": "__dirname", "import.meta.url": "ownUrl" },
    banner: { js: '"use strict"; const ownUrl = require("node:url").pathToFileURL(__filename).href;' },
  },
  {
    // Each other subcommand is a chunk.
    ...COMMAND,
    entryPoints: { program: "cli/program.ts" },
    chunkNames: "cli-[hash]",
    // For a CommonJS dependency that calls `require` with a name that it computes.
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  },
  { entryPoints: { eval: "server/services/eval/bench.ts" }, chunkNames: "eval-[hash]", packages: "external" },
  { entryPoints: { client: "client/index.ts" }, chunkNames: "client-[hash]", packages: "external" },
];

export async function bundle() {
  const shared = { absWorkingDir: ROOT, outdir: DIST, platform: "node", target: "node20", format: "esm" };
  const results = await Promise.allSettled(
    BUNDLES.map((options) => build({ ...shared, bundle: true, splitting: true, metafile: true, ...options })),
  );
  if (results.some(({ status }) => status === "rejected")) fail("The build failed.");

  const outputs = Object.assign({}, ...results.map(({ value }) => value.metafile.outputs));
  assertImportsAreShipped(outputs);
  for (const file of readdirSync(DIST)) {
    if (file.endsWith(".js") && !outputs[`dist/${file}`]) rmSync(join(DIST, file));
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
