import { sha256 } from "@/server/protocol/digest";
import { jsonPlan } from "@/server/protocol/json-plan";
import { canonicalJson, type Plan } from "@/server/protocol/text";

// Refusals are stored under these hashes, so a change to either needs a migration.

const UNSEEN = /[\p{White_Space}\p{Default_Ignorable_Code_Point}\p{Cc}]+/gu;
/** How JSON spells white space and control characters inside a string. Other escapes are captured, and stay. */
const UNSEEN_IN_JSON = /\\(?:[bfnrt]|u00[01].)|(\\.)/g;

/** The same for texts that differ only in white space, or in other characters that nobody sees. */
export function fingerprintOf(text: Plan): string {
  const visible = (typeof text === "string" ? text : canonicalJson(text)).replace(UNSEEN, "");
  return sha256(asCanonicalJson(visible) ?? visible);
}

/** A JSON plan may come as an object or as a file's text, with its keys in any order. */
function asCanonicalJson(text: string): string | undefined {
  if (!text.startsWith("{")) return undefined;
  try {
    const plan = jsonPlan(text.replace(UNSEEN_IN_JSON, "$1"));
    return typeof plan === "string" ? plan : canonicalJson(plan).replace(UNSEEN, "");
  } catch {
    return undefined;
  }
}

/** What a reviewer sees beside the plan, each text as its fingerprint. */
export type Surroundings = {
  anchor: string | null;
  directions?: string[];
  conventions: string;
  attachments: { name: string; content: string }[];
};

export function fingerprintOfSurroundings({
  anchor,
  directions = [],
  conventions,
  attachments,
}: Surroundings): string {
  const files = attachments.map(({ name, content }) => fingerprintOf(name) + content).sort();
  return sha256(JSON.stringify([anchor, conventions, files, ...directions]));
}

/** From fingerprints. A person's refusal has no surroundings: it stands whatever comes with the text. */
export function refusalKey(projectId: string, text: string, surroundings = ""): string {
  return sha256(`${projectId} ${text} ${surroundings}`);
}
