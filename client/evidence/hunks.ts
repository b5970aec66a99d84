import type { Checkout } from "./checkout";
import { decodeLine, withVisibleControls } from "./content";
import { git, joinLines, splitLines } from "./git";
import { keyBodyHider } from "./mask";

export type Text = { id: string; content: Buffer };
export type Pair = { before?: Text; after?: Text };

/** Git cuts a hunk's heading at 80 bytes, which could leave half a secret that no pattern knows. */
const HEADING = /^(@@ [^@]+ @@)(?:( .{0,70})|.*)$/s;

/** The hunks of each pair, with three lines of context and with the enclosing functions. */
export async function diffPairs(
  { store }: Checkout,
  pairs: Pair[],
): Promise<{ plain: string; wide: string }[]> {
  if (pairs.length === 0) return [];
  // Numbers take the place of names, so that no name needs parsing, and git reads only the files that may be sent.
  const entries = (side: keyof Pair) =>
    joinLines(pairs.flatMap((pair, index) => (pair[side] ? `100644 blob ${pair[side].id}\t${index}` : [])));
  const input = `${entries("before")}\n${entries("after")}\n`;
  const trees = splitLines(await git(store, ["mktree", "--batch", "--missing"], { input }));
  async function diff(...options: string[]): Promise<Map<number, string>> {
    const output = await git(store, ["diff-tree", "--patch", "--text", "--full-index", ...options, ...trees]);
    const files = `\n${output}`.split("\ndiff --git a/").slice(1);
    return new Map(
      files.map((file) => [
        Number.parseInt(file, 10),
        file.includes("\n@@ ") ? file.slice(file.indexOf("\n@@ ") + 1) : "",
      ]),
    );
  }
  const [plain, wide] = await Promise.all([diff(), diff("--function-context")]);
  return pairs.map((_, index) => ({ plain: plain.get(index) ?? "", wide: wide.get(index) ?? "" }));
}

/** Hunks as they may be sent. Each line is masked without its prefix, and stays one line. */
export function cleanHunks(hunks: string, { before, after }: Pair, mask: (text: string) => string): string {
  if (!hunks) return "";
  // A hunk may start in the middle of a private key, so the whole files say which lines belong to one.
  const withKeys = [before, after].filter((side) => side?.content.includes("PRIVATE KEY"));
  const hideKeyBody = keyBodyHider(withKeys.map((side) => side?.content.toString()).join("\n"));
  const clean = (text: string) => withVisibleControls(mask(hideKeyBody(decodeLine(text))));
  return joinLines(
    hunks.split("\n").map((line) => {
      const [, range, heading = ""] = HEADING.exec(line) ?? [];
      return range ? range + clean(heading) : line.charAt(0) + clean(line.slice(1));
    }),
  );
}
