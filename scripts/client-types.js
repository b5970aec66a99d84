import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, posix, relative } from "node:path";
import { DIST, fail, installed, ROOT, run } from "./run.js";

const IMPORT = /^((?:import|export)\b[^"\n]*?\bfrom |import )"([^"]+)"|(\bimport\(\s?)"([^"]+)"/gm;

/** Gives each import in a declaration file the path that `change` returns for it. */
function withImports(text, change) {
  return text.replace(IMPORT, (_match, statement, from, call, called) => {
    return `${statement ?? call}"${change(from ?? called)}"`;
  });
}

export function writeClientTypes() {
  const types = join(DIST, "types");
  rmSync(types, { recursive: true, force: true });
  run(installed("tsc"), ["--project", "tsconfig.client.json"], { quiet: true });

  // The compiler leaves import paths as written, and only this project knows `@/` or may omit the extension.
  for (const name of readdirSync(types, { recursive: true }).filter((path) => path.endsWith(".d.ts"))) {
    const file = join(types, name);
    const portable = withImports(readFileSync(file, "utf8"), (written) => {
      if (!/^(@\/|\.)/.test(written)) return written;
      const path = written.replace(/\.[jt]s$/, "");
      const target = path.startsWith("@/") ? join(types, path.slice(2)) : join(dirname(file), path);
      const module = existsSync(join(target, "index.d.ts")) ? join(target, "index") : target;
      return `./${relative(dirname(file), module)}.js`;
    });
    writeFileSync(file, portable);
  }
}

const ZOD = "dist/types/zod";

/** The declarations that the client's own lead to, by path. Zod's come along, so they need nothing installed. */
export function standaloneClientTypes() {
  const files = new Map([["dist/types/client/index.d.ts", ""]]);
  // A map's iterator also visits what is added on the way.
  for (const file of files.keys()) {
    const folder = posix.dirname(file);
    const text = readFileSync(join(ROOT, file.replace(`${ZOD}/`, "node_modules/zod/")), "utf8");
    const standalone = withImports(text, (path) => {
      if (path.startsWith("node:")) return path;
      const isZod = /^zod(\/|$)/.test(path);
      if (!isZod && !path.startsWith(".")) fail(`${file} needs the types of ${path}, which are not packed.`);
      const target = isZod ? posix.join(ZOD, path.slice("zod".length), "index.js") : posix.join(folder, path);
      const declaration = target.replace(/\.js$/, ".d.ts");
      if (!files.has(declaration)) files.set(declaration, "");
      return `./${posix.relative(folder, target)}`;
    });
    // Nested types are mostly indentation.
    files.set(
      file,
      standalone.replace(/^(?: {4})+/gm, (spaces) => "\t".repeat(spaces.length / 4)),
    );
  }
  return files;
}
