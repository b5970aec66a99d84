import { readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { isRegularFile } from "@/local/regular-file";
import { groupBy } from "@/server/protocol/group-by";

const LABELS = ["sound", "flawed"] as const;
const PLAN = /\.(?:md|markdown|txt|json)$/i;
const ABOUT = /\.about\.json$/i;
const CONVENTIONS = /^conventions\.(?:md|markdown|txt)$/i;

/** `parts` is the path from the set's folder. */
type Entry = { path: string; parts: string[] };

export const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
const labelOf = ({ parts }: Entry) => LABELS.find((label) => label === parts[0]?.toLowerCase());
const isHidden = ({ parts }: Entry) => parts.at(-1)?.startsWith(".");

/** A folder that is hidden, has no label or leads back to one above it is one entry. */
function entriesIn(folder: Entry, above: string[]): Entry[] {
  const inside = [...above, realpathSync(folder.path)];
  return readdirSync(folder.path)
    .sort()
    .flatMap((name) => {
      const entry = { path: join(folder.path, name), parts: [...folder.parts, name] };
      const opens = labelOf(entry) && !isHidden(entry) && isFolder(entry.path);
      return opens && !inside.includes(realpathSync(entry.path)) ? entriesIn(entry, inside) : entry;
    });
}

function onlyOne(paths: string[] = []): string | undefined {
  if (paths.length > 1) throw new Error(`Cannot use both ${paths[0]} and ${paths[1]}. Remove one.`);
  return paths[0];
}

function whyUnused(entry: Entry): string {
  if (isHidden(entry)) return "it is hidden";
  return labelOf(entry) ? "it is no plan, and describes none" : "it is not in sound/ or flawed/";
}

/** What a set holds, whatever the case of its names. All else but a README is listed too, so that no sample shrinks unseen. */
export function listSet(folder: string) {
  const entries = entriesIn({ path: folder, parts: [] }, []);
  const files = entries.filter((entry) => !isHidden(entry) && isRegularFile(entry.path));
  const abouts = groupBy(
    files.map(({ path }) => path).filter((path) => ABOUT.test(path)),
    (path) => path.replace(ABOUT, "").toLowerCase(),
  );

  const plans = LABELS.flatMap((label) =>
    files
      .filter((file) => labelOf(file) === label && PLAN.test(file.path) && !ABOUT.test(file.path))
      .map((file) => ({
        ...file,
        label,
        about: onlyOne(abouts.get(file.path.replace(PLAN, "").toLowerCase())),
      })),
  );
  const conventions = onlyOne(
    files.flatMap(({ path, parts }) => (CONVENTIONS.test(parts.join("/")) ? path : [])),
  );

  const readme = join(folder, "README.md");
  const used = new Set([readme, conventions, ...plans.flatMap(({ path, about }) => [path, about])]);
  const passedOver = entries.flatMap((entry) =>
    used.has(entry.path) ? [] : { ...entry, why: whyUnused(entry) },
  );
  return { plans, conventions, passedOver };
}
