import { posix } from "node:path";

const BARE_PATH = /[\p{L}\p{M}\p{N}_@+~./\\-]+/gu;
/** Chinese and Japanese put no space between a path and the words around it. */
const ASCII_PATH = /[\w@+~./\\-]+/g;
/** Names with spaces or brackets, such as `app/(shop)/[id]/page.tsx`, are found in code spans and links. */
const QUOTED_PATH = /`([^`\n]{1,500})`|\]\(<?([^()<>\n]{1,500})>?\)/g;

function mentions(text: string): string[] {
  const quoted = [...text.matchAll(QUOTED_PATH)].map((match) => match[1] ?? match[2] ?? "");
  const words = [...quoted, ...(text.match(BARE_PATH) ?? []), ...(text.match(ASCII_PATH) ?? [])].filter(
    (word) => word.length <= 500,
  );
  return words.map((word) => word.replace(/(:\d[\d:,-]*|#.*)?[.,;:]*$/, "").replaceAll("\\", "/"));
}

/** The tracked files that a text names: by their path from the root, or by an ending that only one of them has. */
export function citedFiles(text: string, root: string, tracked: string[]): string[] {
  const byBasename = new Map<string, string[]>();
  for (const file of tracked) {
    const namesakes = byBasename.get(posix.basename(file)) ?? [];
    namesakes.push(file);
    byBasename.set(posix.basename(file), namesakes);
  }

  const cited = [...new Set(mentions(text))].flatMap((mention) => {
    const fromRoot = mention.startsWith(`${root}/`) ? mention.slice(root.length + 1) : mention;
    const path = posix.normalize(fromRoot).replace(/^(\.\.\/)+/, "");
    const namesakes = byBasename.get(posix.basename(path)) ?? [];
    if (namesakes.includes(path)) return [path];
    // A plain word such as "build" is prose, even where some script has that name.
    const endings = /[./]/.test(path) ? namesakes.filter((file) => file.endsWith(`/${path}`)) : [];
    return endings.length === 1 ? endings : [];
  });
  return [...new Set(cited)];
}
