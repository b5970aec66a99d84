import { type Entry, segmentsOf } from "./entries";

/** A folder, or with `entry` a file. A folder's `id` ends in a slash. */
export type TreeRow = { id: string; name: string; depth: number; entry?: Entry };

type Folder = { folders: Map<string, Folder>; files: [string, Entry][] };

const emptyFolder = (): Folder => ({ folders: new Map(), files: [] });

/** The rows that are not inside a `shut` folder. A folder that holds only another shares its row. */
export function treeRows(entries: Entry[], shut: ReadonlySet<string>): TreeRow[] {
  const root = emptyFolder();
  for (const entry of entries) {
    const segments = segmentsOf(entry.file.path);
    const name = segments.pop() ?? entry.file.path;
    let folder = root;
    for (const segment of segments) {
      const inner = folder.folders.get(segment) ?? emptyFolder();
      folder.folders.set(segment, inner);
      folder = inner;
    }
    folder.files.push([name, entry]);
  }

  const rows: TreeRow[] = [];
  function add({ folders, files }: Folder, above: string, depth: number, joined = "") {
    for (const [segment, inner] of folders) {
      const [id, name] = [`${above}${segment}/`, joined + segment];
      if (inner.files.length === 0 && inner.folders.size === 1) add(inner, id, depth, `${name}/`);
      else {
        rows.push({ id, name, depth });
        if (!shut.has(id)) add(inner, id, depth + 1);
      }
    }
    for (const [name, entry] of files) rows.push({ id: entry.file.path, name, depth, entry });
  }
  add(root, "", 0);
  return rows;
}
