import { maskAroundPhrases } from "./mask-phrases";
import { isNameOfThing, looksSecret, namesPassword } from "./mask-values";

export const MASK = "[masked credential]";

// Every pattern starts at a fixed word and has bounded runs, which keeps the work linear. None takes in
// prose or shell syntax, and words inside a match stay, so that a step cannot be dressed as a credential.
const TOKENS = [
  /sk-(?:ant|proj|svcacct|admin|or)-[\w-]{16,400}/,
  /sk-(?=[\w-]{0,40}\d)[\w-]{0,24}[A-Za-z0-9]{20}[\w-]{0,400}/,
  /[sr]k_(?:live|test)_\w{16,250}/,
  /whsec_[\w+/=]{24,250}/,
  /(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
  /AIza[\w-]{35,60}/,
  /(?:ya29\.|GOCSPX-)[\w.-]{20,2000}/,
  /(?:gh[pousr]_[A-Za-z0-9]{30}|github_pat_\w{22})\w{0,250}/,
  /gl(?:pat|rt|dt|ptt)-[\w.-]{20,250}/,
  /(?:xox[abeprs]|xapp)-[\w-]{10,250}/,
  /(?:npm_|hf_|gsk_|xai-|pplx-|r8_|dop_v1_|shpat_|lin_api_|sbp_|ntn_|dapi)[A-Za-z0-9]{30,250}/,
  /(?:pypi-AgE|hvs\.|dckr_pat_)[\w-]{24,1000}/,
  /SG\.[\w-]{20,30}\.[\w-]{40,50}/,
  /AGE-SECRET-KEY-1[A-Z0-9]{58}/,
  /(?<!-)eyJ[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]{8,2000}/,
];
/** The start of a word, also after an escape such as \n in JSON. */
const START = /(?<!(?<!\\)\w)/.source;
const TOKEN = new RegExp(`${START}(?:${TOKENS.map(({ source }) => source).join("|")})`, "g");

// Each of these keeps its first group, which says what kind of value stood there.

// The body only, so that prose after a lone header stays readable. In JSON a line ends with a literal \n.
// PGP's headers hold free text and no secret, so they stay too.
const PRIVATE_KEY =
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:\s|\\[nr]){1,40}(?:Version|Comment): [^\r\n\\]{1,200}(?=[\r\n\\])){0,5})((?:(?:\s|\\[nr]){1,40}(?:[A-Za-z0-9+/=]{16,8000}|[A-Za-z0-9+/=]{1,15}(?=(?:\s|\\[nr]){1,40}-----END)|Proc-Type: 4,ENCRYPTED|DEK-Info: (?:AES|DES|ARIA|CAMELLIA)[A-Z0-9-]{1,12},[0-9A-Fa-f]{16,32})){1,400})/g;
const WEBHOOK =
  /(hooks\.slack\.com\/(?:services|workflows|triggers)\/|discord(?:app)?\.com\/api\/webhooks\/)([\w/-]{20,250})/g;
const AUTHORIZATION = /((?:Bearer|Basic) )(?=[\w.~+/-]{0,60}[\d=])([\w.~+/=-]{16,4000})/g;

/** These part words without being white space, or make sentences without any, so a password ends at one. */
const PROSE =
  /\p{DI}\p{Cc}\u2800\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}/u
    .source;
/** After a port, a question mark ends the host: what follows the "@" is then not where the request goes. */
const URL_PASSWORD = new RegExp(
  String.raw`(://[^\s:/@"]{0,100}:)(?![$<{*]|\d{1,5}[?#\\])([^\s/"\x60;|({${PROSE}]{1,200})(?=@[\w[])`,
  "gu",
);
const SHELL_COMMAND = /&&|&[a-z]{2,}&/;
/** A variable, a path or an address is no value. */
const ASSIGNED = new RegExp(
  String.raw`((?:passw(?:or)?d|passphrase|secret|token|(?:api|access|account|private|secret|countersign)[_-]?key)\\?["']?[ \t]{0,8}[:=][ \t]{0,8}(\\?["'\x60])?)(?![$/~]|\.\.?/|https?:)([^\s"'\x60\\,;&|<>(){}[\]${PROSE}]{8,500})(\()?`,
  "giu",
);

/** A key holds no words at all, while a passphrase is made of several. */
const hideKey = (key: string) => maskAroundPhrases(key, MASK, 5);
const hidePassword = (password: string) => maskAroundPhrases(password, MASK, 9);

export function maskCredentials(text: string): string {
  return text
    .replace(PRIVATE_KEY, (_, header: string, body: string) => header + hideKey(body))
    .replace(URL_PASSWORD, (whole, user: string, password: string) =>
      SHELL_COMMAND.test(password) ? whole : user + hidePassword(password),
    )
    .replace(WEBHOOK, (_, address: string, path: string) => address + hideKey(path))
    .replace(AUTHORIZATION, (whole, scheme: string, key: string) =>
      isNameOfThing(key) ? whole : scheme + hideKey(key),
    )
    .replace(TOKEN, hideKey)
    .replace(ASSIGNED, (whole, name: string, quote: string | undefined, value: string, call?: string) => {
      if (call || !looksSecret(name, value, quote !== undefined)) return whole;
      return name + (namesPassword(name) ? hidePassword : hideKey)(value);
    });
}
