import { randomBytes } from "node:crypto";
import { createReadStream, createWriteStream, openSync, renameSync, rmSync, statSync } from "node:fs";
import { type Readable, Writable } from "node:stream";
import { note, printable } from "@/cli/output/terminal";
import type { Progress } from "@/local/operator";

const PROGRESS_MS = { terminal: 200, log: 5000 };

export function readFile(file: string): Readable {
  const found = statSync(file, { throwIfNoEntry: false });
  if (!found?.isFile()) throw new Error(found ? `${file} is not a file.` : `There is no file ${file}.`);
  return createReadStream(file, { highWaterMark: 2 ** 20 });
}

/** Standard output stays open, and a terminal is given nothing that could drive it. */
function standardOutput(): Writable {
  const { stdout } = process;
  return new Writable({
    write: (chunk, _, done) => void stdout.write(stdout.isTTY ? printable(String(chunk)) : chunk, done),
  });
}

/** The file appears under its name only when it is whole and on disk, and only its owner may read it. */
export async function writeFile<T>(
  file: string,
  replace: boolean | undefined,
  write: (to: Writable) => Promise<T>,
) {
  if (file === "-") return write(standardOutput());
  const found = statSync(file, { throwIfNoEntry: false });
  if (found && !found.isFile()) throw new Error(`${file} is not a file. For standard output, name -.`);
  if (found && !replace) throw new Error(`${file} exists. Choose another name, or add --replace.`);
  const draft = `${file}.${randomBytes(4).toString("hex")}.part`;
  const to = createWriteStream(draft, { fd: openSync(draft, "wx", 0o600), flush: true });
  const discard = () => rmSync(draft, { force: true });
  process.once("exit", discard);
  try {
    const result = await write(to);
    renameSync(draft, file);
    return result;
  } finally {
    to.destroy();
    discard();
  }
}

/** Shows long work on standard error: in one line on a terminal, and now and then in a log. */
export async function withProgress<T>(work: (progress: Progress) => Promise<T>): Promise<T> {
  const { stderr } = process;
  const clearLine = () => stderr.isTTY && stderr.write("\r\x1b[K");
  let shownAt = performance.now();
  const progress: Progress = ({ what, done, total }) => {
    if (performance.now() - shownAt < PROGRESS_MS[stderr.isTTY ? "terminal" : "log"]) return;
    shownAt = performance.now();
    const line = `${done.toLocaleString("en")}${total ? ` of ${total.toLocaleString("en")}` : ""} ${what}…`;
    if (!stderr.isTTY) return note(line);
    clearLine();
    stderr.write(line);
  };
  return work(progress).finally(clearLine);
}
