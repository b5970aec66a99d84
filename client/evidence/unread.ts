import type { UnreadReason } from "@/server/protocol/work/evidence";
import type { BaseRules } from "./base-rules";
import { readBaseRules } from "./base-rules";
import type { Checkout } from "./checkout";
import type { Baseline } from "./look";
import { nameOf, onDisk, type RawPath, statOf } from "./paths";
import { type Edit, modeOf, SUBMODULE } from "./trees";

const ENVIRONMENT = /^\.env(?:rc)?(?:[._~-]|$)|\.env$|^\.dev\.vars(?:\.|$)/i;
const TEMPLATE = /(?:^|[._-])(?:example|sample|template|tmpl|dist|schema)(?:\.env)?$/i;
const KEY =
  /\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate)(?:\.(?:bak|backup|old|orig))?$|^id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*$|^(?:[._]netrc|\.pgpass|\.pypirc|\.htpasswd|\.git-credentials|credentials(?:\.json)?|kubeconfig)$/i;
const LOCK =
  /^(?:(?:package-lock|npm-shrinkwrap|packages\.lock)\.json|pnpm-lock\.yaml|bun\.lockb|go(?:\.work)?\.sum|Package\.resolved|gradle\.lockfile|\.terraform\.lock\.hcl|(?:yarn|bun|deno|Cargo|Gemfile|Podfile|Pipfile|poetry|pdm|uv|pixi|composer|mix|pubspec|flake|Chart|conan|renv)\.lock)$/;

function isSecret(path: RawPath): boolean {
  const name = nameOf(path);
  return (ENVIRONMENT.test(name) && !TEMPLATE.test(name)) || KEY.test(name);
}

/** Why a file is not read, where that is clear without its content. */
function unreadByName(root: string, edit: Edit, rules: BaseRules): UnreadReason | null {
  const { path, renamedFrom = path, before, after } = edit;
  const attributes = rules.attributes.get(path) ?? {};
  if (isSecret(path) || isSecret(renamedFrom) || /crypt|sops/.test(attributes.filter ?? "")) return "secret";
  // A file that left the snapshot, but not the disk, is ignored now.
  if (rules.ignored.has(path) || (!after && isIgnoredNow(root, path))) return "ignored";
  if (modeOf(after ?? before ?? "") === SUBMODULE) return "submodule";
  if (LOCK.test(nameOf(path))) return "lock";
  if (attributes.binary === "set" || attributes.filter === "lfs") return "binary";
  if (/^(?:set|true)$/.test(attributes["linguist-generated"] ?? "") || attributes.diff === "unset")
    return "generated";
  return null;
}

const isIgnoredNow = (root: string, path: RawPath) => statOf(onDisk(root, path))?.isFile() ?? false;

/** Looks up what is needed for these edits, and then says of each why it is not read. */
export type UnreadAmong = (edits: Edit[]) => Promise<(edit: Edit) => UnreadReason | null>;

/** By the rules of this base. `root` is where the files are. */
export function unreadUnder(checkout: Checkout, baseline: Baseline, root = checkout.root): UnreadAmong {
  return async (edits) => {
    const rules = await readBaseRules(checkout, baseline, edits);
    return (edit) => unreadByName(root, edit, rules);
  };
}
