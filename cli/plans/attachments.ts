import { execFileSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { nameWithin } from "@/local/name-within";
import { isRegularFile } from "@/local/regular-file";
import type { Attachment } from "@/server/protocol/run/inputs";
import { messageOf, type Plan, planText } from "@/server/protocol/text";
import { citedFiles } from "./citations";
import { readTextFile } from "./read-text";

const CONVENTIONS = ["AGENTS.md", "CLAUDE.md"];
/** Well inside the limit on a plan, so that files nobody chose do not make it too long for the reviewer. */
const CITED_BYTES = 300_000;
const CITED_FILES = 100;

function listFiles(repository: string, ...selection: string[]): string[] {
  const command = [
    "-c",
    "core.fsmonitor=false",
    "--literal-pathspecs",
    "ls-files",
    "-z",
    "--exclude-standard",
  ];
  const options = { cwd: repository, encoding: "utf8", maxBuffer: Infinity, stdio: "pipe" } as const;
  return execFileSync("git", [...command, ...selection], options)
    .split("\0")
    .filter(Boolean);
}

/** Whether git would keep these files: none is ignored, even if it is tracked, and none is inside .git. */
function gitKeeps(repository: string, names: string[], untrackedToo: boolean): boolean {
  const listed = listFiles(repository, "--cached", ...(untrackedToo ? ["--others"] : []), "--", ...names);
  const ignored = listFiles(repository, "--cached", "--ignored", "--", ...names);
  return ignored.length === 0 && names.every((name) => listed.includes(name));
}

/** Both the name and the file that it leads to must pass, so that a link brings in nothing that its target could not. */
async function readInside(
  root: string,
  path: string,
  mayLeave: (names: string[]) => boolean,
): Promise<Attachment> {
  if (!isRegularFile(path)) throw new Error(`Cannot attach ${path}: there is no such file.`);
  const name = nameWithin(root, join(realpathSync.native(dirname(path)), basename(path)));
  const target = nameWithin(root, realpathSync.native(path));
  if (!name || !target) throw new Error(`Cannot attach ${path}: it is outside ${root}.`);
  if (!mayLeave([name, target]))
    throw new Error(`Cannot attach ${name}: git ignores it, or does not track it.`);
  return { name, content: await readTextFile(join(root, target), name) };
}

/** Files named by the user. Without a repository, the working folder is the boundary. */
export function namedAttachments(files: string[], repository: string | undefined): Promise<Attachment[]> {
  const mayLeave = (names: string[]) => !repository || gitKeeps(repository, names, true);
  const paths = new Set(files.map((file) => resolve(file)));
  return Promise.all([...paths].map((path) => readInside(repository ?? process.cwd(), path, mayLeave)));
}

/** The repository's conventions and the tracked files that the plan cites, with a sentence for each one left out. */
export async function citedAttachments(plan: Plan, repository: string, planPath?: string) {
  const ignored = new Set(listFiles(repository, "--cached", "--ignored"));
  const tracked = listFiles(repository, "--cached");
  const sendable = new Set([
    ...tracked.filter((name) => !ignored.has(name)),
    ...listFiles(repository, "--others", "--", ...CONVENTIONS),
  ]);
  const conventions = CONVENTIONS.filter((name) => sendable.has(name)).slice(0, 1);
  const cited = citedFiles(planText(plan), repository, tracked).filter(
    (name) => join(repository, name) !== planPath,
  );

  const attachments: Attachment[] = [];
  const skipped: string[] = [];
  let bytesLeft = CITED_BYTES;
  for (const name of new Set([...conventions, ...cited])) {
    try {
      const file = await readInside(repository, join(repository, name), (names) =>
        names.every((one) => sendable.has(one)),
      );
      const bytes = Buffer.byteLength(file.content);
      if (bytes > bytesLeft || attachments.length === CITED_FILES)
        throw new Error(`There is no room left for ${name}.`);
      bytesLeft -= bytes;
      attachments.push(file);
    } catch (error) {
      skipped.push(messageOf(error));
    }
  }
  return { attachments, skipped };
}
