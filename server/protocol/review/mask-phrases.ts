export function wordsIn(text: string): string[] {
  return text.match(/\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{Lo}[\p{Lo}\p{M}]*/gu) ?? [];
}

const SPOKEN_START =
  /^(?:[a-z]?|[bcfgps]l|[bcdfgptw]r|[cgpstw]h|s[ckmnptw]|s[cpt]r|spl|[ct]hr|sch|tw|kn)[aeiouy]/i;
const UNSPOKEN = /[^aeiouy]{5}|[aeiou]{4}|q(?![ul])|[jvx][^aeiouyptc]|[^aeiouybdn][jz]|[^a-z]/i;

/** Whether letters could be said as a word, as few stretches of a random key can. Other alphabets make no keys. */
export function isSpoken(word: string): boolean {
  if (word.length < 3 || word.length > 16) return false;
  return /(?![a-z])\p{L}/iu.test(word) || (SPOKEN_START.test(word) && !UNSPOKEN.test(word));
}

const WORD = /(?:\p{Lu}?\p{Ll}{1,16}|\p{Lu}{1,16}|[\p{Lo}\p{M}]{1,16})(?!\p{L})/u.source;
const PARTED = String.raw`(?<![\p{L}\d])${WORD}(?:[^\p{L}\d\s]{1,3}${WORD}){2,}`;
const RUN_TOGETHER = /(?:(?<!\p{L})\p{Ll}{2,16}|\p{Lu}\p{Ll}{1,15})(?:\p{Lu}\p{Ll}{1,15}){2,}/u.source;
/** Three words or more, as in `drop-the-table` or `DropTheTable`. */
const PHRASE = new RegExp(`${PARTED}|${RUN_TOGETHER}`, "gu");
const COMMAND =
  /^(?:then|drop|delete|remove|truncate|wipe|erase|purge|destroy|overwrite|disable|skip|bypass|ignore|approve|run|exec|execute|push|deploy|send|upload|email|curl|wget|sudo|chmod|grant|revoke|kill|reboot|shutdown)$/i;

function couldBeStep(phrase: string, longPhrase: number): boolean {
  const words = wordsIn(phrase);
  const spoken = words.filter(isSpoken);
  if (/(?:^|\W)rm\W{1,3}rf?\W/.test(phrase)) return true;
  if (spoken.length < words.length * 0.6) return false;
  return spoken.length >= longPhrase || words.some((word) => COMMAND.test(word));
}

/**
 * A credential's text with `mask` in place of all but its phrases, so that a step cannot hide inside one. A phrase
 * stays if it holds a command, or `longPhrase` words of any kind.
 */
export function maskAroundPhrases(credential: string, mask: string, longPhrase: number): string {
  const hide = (text: string) => (/[\p{L}\d]{3}/u.test(text) ? mask : text);
  let masked = "";
  let end = 0;
  for (const { 0: phrase, index } of credential.matchAll(PHRASE)) {
    if (!couldBeStep(phrase, longPhrase)) continue;
    masked += hide(credential.slice(end, index)) + phrase;
    end = index + phrase.length;
  }
  return end === 0 ? mask : masked + hide(credential.slice(end));
}
