/** V8 prepares a search for a needle of up to 250 characters. With a longer one it can take quadratic time. */
const SHORT = 250;

/** `text.indexOf(part, from)` in linear time, by Knuth, Morris and Pratt. */
export function indexIn(text: string, part: string, from = 0): number {
  const start = text.indexOf(part.slice(0, SHORT), from);
  if (start < 0 || part.length <= SHORT) return start;

  /** For each prefix of `part`, the length of the longest shorter one that also ends it. */
  const fallback = new Uint32Array(part.length);
  function extend(matched: number, code: number): number {
    let length = matched;
    while (length > 0 && part.charCodeAt(length) !== code) length = fallback[length - 1] ?? 0;
    return part.charCodeAt(length) === code ? length + 1 : 0;
  }
  for (let at = 1; at < part.length; at++) fallback[at] = extend(fallback[at - 1] ?? 0, part.charCodeAt(at));

  for (let at = start, matched = 0; at < text.length; at++) {
    matched = extend(matched, text.charCodeAt(at));
    if (matched === part.length) return at + 1 - matched;
  }
  return -1;
}

export const contains = (text: string, part: string) => indexIn(text, part) >= 0;
