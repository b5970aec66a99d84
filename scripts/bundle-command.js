// Every plan pays for the command's start, so it is built for that: see "The command starts quickly" in docs/architecture.md.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join, relative } from "node:path";
import { setFlagsFromString } from "node:v8";
import { compile, compiledFile } from "../bin/load.js";
import { ROOT } from "./run.js";

/** CommonJS files, each with the modules that it holds although it imports them only when they are used. */
const QUICK = {
  "cli/main": ["cli/commands/hook"],
  "cli/program": ["cli/commands/review", "cli/commands/runs"],
};

const nameOf = (module) => module.replaceAll("/", "-");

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

/** Leaves out each other module of ours that is imported on use, and names it in `entryPoints`. */
function leaveForLater(holds, entryPoints) {
  return {
    name: "leave-for-later",
    setup(bundler) {
      bundler.onResolve({ filter: /^(?:@\/|\.)/ }, ({ path, kind, resolveDir }) => {
        if (kind !== "dynamic-import") return;
        const source = path.startsWith("@/") ? join(ROOT, path.slice(2)) : join(resolveDir, path);
        const module = relative(ROOT, source).replaceAll("\\", "/");
        if (holds.includes(module)) return;
        if (module in QUICK) return { path: `./${nameOf(module)}.cjs`, external: true };
        entryPoints[nameOf(module)] = source;
        return { path: `./${nameOf(module)}.js`, external: true };
      });
    },
  };
}

/** The command's dependencies are inside it, so that Node reads little. `make` runs esbuild. */
export async function bundleCommand(make) {
  // V8 tells compiled code from another source's by its length alone.
  rmSync(dirname(compiledFile("cli-main.cjs")), { recursive: true, force: true });
  const minified = { minifySyntax: true, minifyWhitespace: true };
  const later = {};
  const quick = await Promise.all(
    Object.entries(QUICK).map(([module, holds]) =>
      make({
        ...minified,
        entryPoints: { [nameOf(module)]: join(ROOT, module) },
        plugins: [leaveForLater(holds, later)],
        alias: { "node:crypto": "./cli/lazy-crypto.ts" },
        format: "cjs",
        outExtension: { ".js": ".cjs" },
        splitting: false,
        // Precompiled code cannot call `import()`, so that becomes `require`.
        supported: { "dynamic-import": false },
        define: { "import.meta.dirname": "__dirname" },
        // p-retry reads the clock, and Node's own `performance` is a dozen modules.
        banner: { js: '"use strict"; const performance = { now: () => process.uptime() * 1000 };' },
      }),
    ),
  );
  const rest = await make({
    ...minified,
    entryPoints: later,
    plugins: [lazyBuiltins],
    // jsonc-parser's main file loads its parts in a way that cannot be bundled.
    mainFields: ["module", "main"],
    chunkNames: "cli-[hash]",
    // For a CommonJS dependency that calls `require` with a name that it computes.
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  });
  return [...quick, rest];
}

export function precompileCommand() {
  for (const file of Object.keys(QUICK).map((module) => `${nameOf(module)}.cjs`)) {
    // Every function, where V8 would wait for its first call. It accepts only code saved under its usual flags.
    setFlagsFromString("--no-lazy");
    const script = compile(file);
    setFlagsFromString("--lazy");
    mkdirSync(dirname(compiledFile(file)), { recursive: true });
    writeFileSync(compiledFile(file), script.createCachedData());
  }
}
