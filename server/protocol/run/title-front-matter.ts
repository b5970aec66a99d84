const OPENING = /^(---|\+\+\+)[ \t]*\n/;
const CLOSING = { "---": /^(?:---|\.\.\.)[ \t]*$/m, "+++": /^\+\+\+[ \t]*$/m };

/** Splits YAML or TOML front matter from the rest. A text that opens with `title:` is all front matter, and all body. */
export function splitFrontMatter(text: string): { front: string; body: string } {
  const [opening, fence] = OPENING.exec(text) ?? [];
  if (!opening) return { front: /^title:/i.test(text) ? text : "", body: text };
  const rest = text.slice(opening.length);
  const closing = CLOSING[fence as keyof typeof CLOSING].exec(rest);
  if (!closing) return { front: "", body: text };
  return { front: rest.slice(0, closing.index), body: rest.slice(closing.index + closing[0].length) };
}

const BLOCK = /^[>|][+\d-]{0,2}[ \t]*(?:#.*)?(?:\n|$)/;
const QUOTED = /^(?:"""(.*?)"""|"((?:[^"\\]|\\.)*)"|'((?:[^']|'')*)')(?: #.*)?$/;

/**
 * A top-level field's text, on one line. A YAML parser would refuse the whole block for one stray colon, as in
 * "title: Fix: the index", which agents often write.
 */
export function fieldIn(front: string, key: string): string | undefined {
  const start = new RegExp(`^["']?${key}["']?[ \\t]*[:=][ \\t]*`, "im").exec(front);
  if (!start) return undefined;
  const rest = front.slice(start.index + start[0].length).slice(0, 1000);
  // The value goes on over the indented lines below it.
  const [written = ""] = rest.split(/\n(?=[^\s])/, 1);
  const value = written.replace(BLOCK, "").replace(/\s+/g, " ").trim();
  if (BLOCK.test(written)) return value;
  const [, triple, double, single] = QUOTED.exec(value) ?? [];
  const unquoted = triple ?? double?.replace(/\\(["\\])/g, "$1") ?? single?.replaceAll("''", "'");
  return unquoted ?? value.replace(/(?:^| )# .*|^(?:null|~)$/, "");
}
