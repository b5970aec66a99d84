import { posix } from "node:path";

const BARE_PATH = /[\p{L}\p{M}\p{N}_@+~./\\-]+/gu;
/** Chinese and Japanese put no space between a path and the words around it. */
const ASCII_PATH = /[\w@+~./\\-]+/g;
/** Names with spaces or brackets, such as `app/(shop)/[id]/page.tsx`, are found in code spans and links. */
const QUOTED_PATH = /`([^`\n]{1,500})`|\]\(<?([^()<>\n]{1,500})>?\)/g;

/** Without a line number, an anchor or the end of a sentence. The lookbehind keeps the search linear. */
const pathIn = (word: string) => word.replace(/(?::\d|#).*|(?<![.,;:])[.,;:]+$/g, "").replaceAll("\\", "/");

function mentions(text: string): string[] {
  const quoted = [...text.matchAll(QUOTED_PATH)].map((match) => match[1] ?? match[2] ?? "");
  const words = new Set([...quoted, ...(text.match(BARE_PATH) ?? []), ...(text.match(ASCII_PATH) ?? [])]);
  return [...words].filter((word) => word.length <= 500).map(pathIn);
}

/** Each ending of a path, with the one file that has it, or null where several do. */
function endingsOf(files: string[]): Map<string, string | null> {
  const endings = new Map<string, string | null>();
  for (const file of files) {
    for (const { index } of file.matchAll(/\//g)) {
      const ending = file.slice(index + 1);
      endings.set(ending, endings.has(ending) ? null : file);
    }
  }
  return endings;
}

/** The tracked files that a text names: by their path from the root, or by an ending that only one of them has. */
export function citedFiles(text: string, root: string, tracked: string[]): string[] {
  const paths = mentions(text).map((mention) => {
    const fromRoot = mention.startsWith(`${root}/`) ? mention.slice(root.length + 1) : mention;
    return posix.normalize(fromRoot).replace(/^(\.\.\/)+/, "");
  });
  const basenames = new Set(paths.map((path) => posix.basename(path)));
  const candidates = new Set(tracked.filter((file) => basenames.has(posix.basename(file))));
  const endings = endingsOf([...candidates]);

  const cited = paths.flatMap((path) => {
    if (candidates.has(path)) return path;
    // A plain word such as "build" is prose, even where some script has that name.
    return (/[./]/.test(path) && endings.get(path)) || [];
  });
  return [...new Set(cited)];
}
