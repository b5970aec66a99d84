import { isSpoken, wordsIn } from "./mask-phrases";

// What tells a credential from the types, numbers and names that a reviewer must see.

/** Technical words that hold digits. */
const TERM =
  /(?:[Uu]?[Ii]nt|[Ff]loat|[Bb]ytes|BigU?[Ii]nt)(?:8|16|32|64|128|256)|(?:[Bb]ase|BASE)(?:32|58|64)|(?:[Ss]ha|SHA|[Aa]es|AES|[Rr]sa|RSA|[EHR]S)-?(?:128|256|384|512|2048|4096)|(?:[Uu]tf|UTF)-?(?:8|16)|(?:[Ee]d|[Xx]|[Cc]urve)25519|[Xx]509|[Aa]rgon2(?:id)?|O[Aa]uth2|oauth2|(?:[Pp]kcs|PKCS)(?:8|12)|[Pp]bkdf2|PBKDF2|[Ss]ecp256[kr]1/g;
const NUMBER = /^[+-]?(?:\d{1,10}(?:000)*|\d{1,3}(?:_\d{3})+)(?:\.\d{1,12}(?:e\d+)?)?(?:ms|[nLkKMs])?$/;
/** Where a secret is kept: an ARN, a resource of Google Cloud, or an address in a vault. */
const REFERENCE = /^(?:arn:aws|projects\/[\w-]+\/secrets\/|(?:op|vault|s3|gs|file):\/\/)/;

/** `Web3Signer`. Digits at the end are a password's habit. */
function isTypeName(value: string): boolean {
  return /^[A-Za-z][a-z]{2,}(?:\d{0,2}[A-Z][a-z]{2,})+$/.test(value) && wordsIn(value).every(isSpoken);
}

const NAME_PART = /^(?:(?:[A-Z]?[a-z]{1,16}|[A-Z]{1,16})\d{0,2}|\d{1,4}|20\d{6}|k8s|e2e|)$/;

/** `orders-db-v2`, `prod/stripe/2024`. */
export function isNameOfThing(value: string): boolean {
  const parts = value.replace(TERM, "term").split(/[-_./:@]/);
  const inEvenGroups = parts.length > 3 && parts.every(({ length }) => length === parts[0]?.length);
  return (
    parts.length > 1 &&
    !inEvenGroups &&
    parts.every((part) => (NAME_PART.test(part) && !/[^aeiouy\d]{6}/i.test(part)) || isTypeName(part)) &&
    parts.filter((part) => /\d{4}/.test(part)).length <= 1 &&
    parts.some(
      (part) => isSpoken(part) || isTypeName(part) || /^(?:db|jwt|ssh|tls|smtp|gcp|npm)$/i.test(part),
    )
  );
}

const VERSIONED = /[-_/]v\d{1,2}$/;
/** A name that ends as people's own passwords do: `my-secret-123`, `Blue_Sky_2024`. */
const MADE_UP = /[-_](?!0|20\d\d)\d{2,4}$|^[A-Z][\w-]*\d\d$/;

export const namesPassword = (name: string) => /^pass/i.test(name);

/** Code and prose assign to these names too: `token = readToken()`, `password: required`, `secret: Uint8Array`. */
export function looksSecret(name: string, assigned: string, quoted: boolean): boolean {
  if (/^[A-Z]+(?:_[A-Z0-9]+)+$|^[a-z]+(?:\.[A-Za-z_]\w*)+$/.test(assigned) || REFERENCE.test(assigned))
    return false;
  // `NAME=value` sets the credential itself, where `name: value` may as well say which one is meant.
  const inEnvironment = /^[A-Z_]+=$/.test(name);
  const isLiteral = quoted || inEnvironment;
  if (namesPassword(name) && isLiteral) return true;

  const value = assigned.replace(/[.:?*]{1,3}$/, "");
  if (!/\d/.test(isLiteral ? value : value.replace(TERM, ""))) return false;
  if (namesPassword(name)) return true;
  if (NUMBER.test(value)) return /key/i.test(name);
  if (isNameOfThing(value)) return !VERSIONED.test(value) && (inEnvironment || MADE_UP.test(value));
  return isLiteral || !isTypeName(value);
}
