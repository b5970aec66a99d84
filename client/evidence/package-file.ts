import { statSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent } from "@/local/data-folder";
import { isJsonObject, type JsonObject, tryParseJson } from "@/server/protocol/text";

/** Empty where there is no such file. */
export function readProjectFile(root: string, name: string): string {
  try {
    return (statSync(join(root, name)).isFile() && readIfPresent(join(root, name))) || "";
  } catch {
    return "";
  }
}

/** A broken package.json has no scripts. */
export function parsePackage(text = ""): JsonObject & { scripts: JsonObject } {
  const parsed = tryParseJson(text.replace(/^\uFEFF/, ""));
  const fields = isJsonObject(parsed) ? parsed : {};
  return { ...fields, scripts: isJsonObject(fields.scripts) ? fields.scripts : {} };
}

export const readPackage = (root: string) => parsePackage(readProjectFile(root, "package.json"));
