export const MASK = "[masked credential]";

// Every pattern starts at a fixed word and has bounded runs, which keeps the work linear. None takes in
// prose or shell syntax, so that a plan cannot hide a step from its reviewer by dressing it as a credential.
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

/** Each keeps its first group, which says what kind of value stood there. */
const IN_CONTEXT = [
  // The body only, so that prose after a lone header stays readable. In JSON a line ends with a literal \n.
  // PGP's headers hold free text and no secret, so they stay too.
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:\s|\\[nr]){1,40}(?:Version|Comment): [^\r\n\\]{1,200}(?=[\r\n\\])){0,5})(?:(?:\s|\\[nr]){1,40}(?:[A-Za-z0-9+/=]{16,8000}|[A-Za-z0-9+/=]{1,15}(?=(?:\s|\\[nr]){1,40}-----END)|Proc-Type: 4,ENCRYPTED|DEK-Info: (?:AES|DES|ARIA|CAMELLIA)[A-Z0-9-]{1,12},[0-9A-Fa-f]{16,32})){1,400}/g,
  /(:\/\/[^\s:/@"]{0,100}:)(?![$<{*])[^\s/"`;|({]{1,200}(?=@[\w[])/g,
  /(hooks\.slack\.com\/(?:services|workflows|triggers)\/|discord(?:app)?\.com\/api\/webhooks\/)[\w/-]{20,250}/g,
  /((?:Bearer|Basic) )(?=[\w.~+/-]{0,60}[\d=])[\w.~+/=-]{16,4000}/g,
];

const ASSIGNED =
  /((?:passw(?:or)?d|passphrase|secret|token|(?:api|access|account|private|secret|countersign)[_-]?key)\\?["']?[ \t]{0,8}[:=][ \t]{0,8}(\\?["'`])?)([^\s"'`\\,;&|<>(){}[\]]{8,500})(\()?/gi;

/** Code and prose assign to these names too: `token = readToken()`, `password: required`. */
function looksSecret(name: string, value: string, quoted: boolean): boolean {
  if (/^[$/~]|^\.\.?\/|^https?:|^[A-Z]+(?:_[A-Z0-9]+)+$|^[a-z]+(?:\.[A-Za-z_]\w*)+$/.test(value))
    return false;
  return /\d/.test(value) || (/^pass/i.test(name) && (quoted || /^[A-Z]+=$/.test(name)));
}

export function maskCredentials(text: string): string {
  return IN_CONTEXT.reduce((masked, pattern) => masked.replace(pattern, `$1${MASK}`), text)
    .replace(TOKEN, MASK)
    .replace(ASSIGNED, (whole, name: string, quote: string | undefined, value: string, call?: string) =>
      !call && looksSecret(name, value, quote !== undefined) ? name + MASK : whole,
    );
}
