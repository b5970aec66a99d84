import type { Coverage } from "@/client/index";
import { groupBy } from "@/server/protocol/group-by";
import { plural } from "@/server/protocol/text";
import { paragraphs } from "./run-text";
import { listed, oneLine } from "./terminal";
import { checksText, signersText } from "./work-text";

export function coverageHeadline({ signed, files, uncovered, base_name, base }: Coverage): string {
  const id = base?.slice(0, 8);
  const name = /^[0-9a-f]{40,64}$/.test(base_name) ? id : `${oneLine(base_name)}${id ? ` (${id})` : ""}`;
  if (!signed)
    return `Not signed: ${plural(uncovered.length, "file is", "files are")} not covered, since ${name}.`;
  if (files === 0) return `Nothing has changed since ${name}, so there is nothing to sign.`;
  return `Signed: ${plural(files, "changed file")}, since ${name}.`;
}

/** Never more than the signature says. */
export function signatureLine({ signers, caveats, checks }: Coverage["runs"][number]): string {
  const by = [`Signed by ${signersText(signers)}`, ...caveats.map(oneLine)].join(", ");
  return checks.length > 0 ? `${by}. ${checksText(checks)}.` : `${by}.`;
}

/** Files that fail for the same reason stand together. */
export function coverageDetails({ signed, runs, uncovered, uncommitted, files }: Coverage): string {
  if (!signed) {
    const groups = groupBy(uncovered, ({ reason, url }) => [reason, url ?? ""].map(oneLine).join(" ").trim());
    return paragraphs(
      ...[...groups].map(([why, group]) =>
        listed(
          why,
          group.map(({ path }) => oneLine(path)),
        ),
      ),
    );
  }
  return paragraphs(
    runs.map((run) => `${signatureLine(run)}\n  ${oneLine(run.url)}`).join("\n"),
    uncommitted &&
      files > 0 &&
      "This is about the working folder, which differs from the last commit. For that, add --head HEAD.",
  );
}

/** The command that has the whole change judged, from the developer's checkout. */
export function howToSign({ base, needs_person }: Coverage): string {
  const command = `countersign finish --request "what was asked for" --base ${base?.slice(0, 12) ?? "HEAD"}`;
  return needs_person
    ? `To put it before a person: ${command} --escalate "why"`
    : `To have it judged: ${command}`;
}
