import { dataFolder, readIfPresent, readSettingsFile } from "@/local/data-folder";
import { secretValues, valueHider } from "@/local/secret-values";
import { MASK, maskCredentials } from "@/server/protocol/review/mask";

/** Countersign's keys, read-only links and traces' tokens. */
export const OWN_TOKEN = /cs[kl]_[\w-]{43}|cst_[0-9a-f-]{36}\.[\w:-]{36,60}\.[\w-]{20,100}/g;

/** `postgres` and `/run/secrets/key` are values of secret variables, and also ordinary code. */
function isDistinctive(value: string): boolean {
  if (/^(?:~|\.{0,2})\/[\w.-]+\/[\w./-]*$/.test(value) || value.startsWith("-----")) return false;
  return value.length >= 20 || (value.length >= 8 && /\d/.test(value) && /\D/.test(value));
}

/** What Countersign itself keeps secret on this machine. */
export function ownSecrets(): string[] {
  const folder = dataFolder();
  const keys = [
    process.env.COUNTERSIGN_KEY?.trim(),
    readIfPresent(folder.agentKey),
    readIfPresent(folder.secret),
  ];
  return [
    ...keys.flatMap((key = "") => (key.length >= 8 ? key : [])),
    ...secretValues(readSettingsFile(folder)).filter(isDistinctive),
  ];
}

const KEY_START = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY/;
const KEY_HEADER = /^\W{0,200}(?:(?:Proc-Type|DEK-Info|Version|Comment): |(?:\\[nr]\W{0,9})*$)/;
/** Base64, perhaps inside a string, a comment or a diff. */
const KEY_LINE = /^[^A-Za-z0-9]{0,200}?([A-Za-z0-9+/]{1,8000}={0,2})(?:\\[nr]){0,2}[^A-Za-z0-9]{0,20}$/;

/** Finds the private keys in a text, and gives the way to hide any one line of them. */
export function keyBodyHider(text: string): (line: string) => string {
  const bodies = new Map<string, string>();
  let state: "outside" | "header" | "body" = "outside";
  for (const line of KEY_START.test(text) ? text.split("\n").map((one) => one.trim()) : []) {
    const body: string = (state !== "outside" && KEY_LINE.exec(line)?.[1]) || "";
    // Only the last line is short.
    if (body.length >= 40 || (body && state === "body")) bodies.set(line, body);
    if (KEY_START.test(line) || (state === "header" && KEY_HEADER.test(line))) state = "header";
    else state = body.length >= 40 ? "body" : "outside";
  }
  return (line) => {
    const body = bodies.get(line.trim());
    return body ? line.replace(body, MASK) : line;
  };
}

/** Reads the secrets once, for many texts. */
export function secretMasker(): (text: string) => string {
  const lines = secretValues(process.env).flatMap((value) => value.split("\n").map((line) => line.trim()));
  const hideValues = valueHider([...ownSecrets(), ...lines.filter(isDistinctive)], MASK);
  return (text) => {
    const bodiless = KEY_START.test(text) ? text.split("\n").map(keyBodyHider(text)).join("\n") : text;
    return maskCredentials(hideValues(bodiless).replace(OWN_TOKEN, MASK));
  };
}

export const maskSecrets = (text: string): string => secretMasker()(text);
