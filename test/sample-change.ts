import { structuredPatch } from "diff";
import { changedFile } from "./sample-evidence";

/** Git's hunks between two texts, with no file header. */
export function hunksBetween(before: string, after: string, context = 3): string {
  const range = (start: number, count: number) => `${count === 0 ? start - 1 : start},${count}`;
  return structuredPatch("", "", before, after, "", "", { context })
    .hunks.map(
      ({ oldStart, oldLines, newStart, newLines, lines }) =>
        `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@\n${lines.join("\n")}\n`,
    )
    .join("");
}

/** A file of the evidence, from its texts. Null is for one that is new, or deleted. */
export function editedFile(path: string, before: string | null, after: string | null, fields: object = {}) {
  const version = (text: string | null) => (text === null ? null : changedFile(path, text).after);
  const diff = hunksBetween(before ?? "", after ?? "");
  return changedFile(path, after ?? before ?? "", {
    before: version(before),
    after: version(after),
    diff,
    ...fields,
  });
}

/** `count` modules, each with a diff of a little over 2 KB: code to colour, and reworded lines to pair. */
export function manyFiles(count: number) {
  const source = (file: number, edited: boolean) =>
    Array.from({ length: 8 }, (_, part) =>
      [
        `export async function load${file}_${part}(id: string${edited ? ", signal?: AbortSignal" : ""}) {`,
        `  const row = await db.find("orders_${file}", id);`,
        `  return row ?? ${part}; // None is no fault`,
        "}\n\n",
      ].join("\n"),
    )
      .join("")
      .concat(
        edited
          ? `export const LIMITS = { rows: ${file}, retries: 3, label: "module ${file}" };\n`.repeat(6)
          : "",
      );
  const number = (value: number) => String(value).padStart(4, "0");
  return Array.from({ length: count }, (_, file) =>
    editedFile(
      `packages/p${number(Math.floor(file / 20))}/src/module-${number(file)}.ts`,
      source(file, false),
      source(file, true),
    ),
  );
}
