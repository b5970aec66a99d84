const { existsSync, readFileSync } = require("node:fs");
const { join } = require("node:path");
const { Script } = require("node:vm");

const DIST = join(__dirname, "..", "dist");

/** Where the build leaves a bundle's compiled code. Another Node finds none, and compiles as usual. */
function compiledFile(bundle) {
  return join(DIST, "compiled", `${bundle}-${process.platform}-${process.arch}-${process.version}`);
}

function compile(bundle) {
  const [filename, saved] = [join(DIST, bundle), compiledFile(bundle)];
  const source = `(function (module, require, __dirname) {${readFileSync(filename, "utf8")}\n})`;
  return new Script(source, { filename, cachedData: existsSync(saved) ? readFileSync(saved) : undefined });
}

/** `require`, as from dist/, with the compiled code of the CommonJS bundles there. */
function load(name) {
  if (!name.endsWith(".cjs")) return require(name.startsWith(".") ? join(DIST, name) : name);
  const bundle = { exports: {} };
  compile(join(name)).runInThisContext()(bundle, load, DIST);
  return bundle.exports;
}

module.exports = { compile, compiledFile, load };
