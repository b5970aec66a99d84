// Packs dist/cli.tgz, which the server hands out: the command, the hooks and the client, with no dependencies.
import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { standaloneClientTypes } from "./client-types.js";
import { licencesOf } from "./licences.js";
import { DIST, fail, ROOT, readJson } from "./run.js";
import { tarball } from "./tarball.js";

const MOST_BYTES = 5_000_000;
const DISK_BLOCK = 4096;
/** Of `server`, the command may hold only the rules and the wire shapes. */
const SERVER_CODE = /^server\/(?!protocol\/|features\/[^/]+\/wire[./])/;

function manifest() {
  const { name, version, license, type, engines, bin, exports } = readJson("package.json");
  const description = "The Countersign command, hooks and client, for a server that runs elsewhere.";
  return `${JSON.stringify({ name, version, description, license, type, engines, bin, exports }, null, 2)}\n`;
}

/** As `du` counts: each file and folder takes whole blocks. */
function installedBytes(files) {
  const folders = new Set(
    [...files.keys()].flatMap((path) =>
      path.split("/").map((_, depth, names) => names.slice(0, depth).join("/")),
    ),
  );
  const blocks = [...files.values()].reduce((sum, bytes) => sum + Math.ceil(bytes.length / DISK_BLOCK), 0);
  return (blocks + folders.size) * DISK_BLOCK;
}

/** `bundles` are esbuild's results, still in memory. */
export function packSmallCommand(bundles) {
  const inputs = bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const stray = inputs.find((path) => SERVER_CODE.test(path));
  if (stray) fail(`The small command must hold nothing of the server, but imports ${stray}.`);

  const copied = ["LICENSE", ...readdirSync(join(ROOT, "bin")).map((name) => `bin/${name}`)];
  const contents = [
    ["package.json", manifest()],
    ["THIRD-PARTY-LICENSES", licencesOf([...inputs, "node_modules/zod"])],
    ...copied.map((path) => [path, readFileSync(join(ROOT, path))]),
    ...bundles.flatMap(({ outputFiles }) =>
      outputFiles.map((file) => [relative(ROOT, file.path), file.contents]),
    ),
    ...standaloneClientTypes(),
  ];
  const files = new Map(contents.map(([path, content]) => [path, Buffer.from(content)]));
  const size = installedBytes(files);
  if (size > MOST_BYTES)
    fail(`The small command takes ${size} bytes once installed. The limit is ${MOST_BYTES}.`);

  // A server that starts now must not read half of it.
  writeFileSync(join(DIST, "cli.tgz.part"), tarball(files));
  renameSync(join(DIST, "cli.tgz.part"), join(DIST, "cli.tgz"));
}
