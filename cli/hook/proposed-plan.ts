const OPENING = "<proposed_plan>";
const CLOSING = "</proposed_plan>";
const LINE = /[^\r\n]+/g;
const FENCE = /^(?:[-*+] +|\d{1,9}[.)] +)?(`{3,}|~{3,})(.*)/s;

/** The code fence that is open after this line. */
function fenceAfter(line: string, open: string | undefined): string | undefined {
  const [, marks, rest = ""] = FENCE.exec(line) ?? [];
  if (!marks) return open;
  if (open) return line.startsWith(open) && !rest ? undefined : open;
  return marks.startsWith("`") && rest.includes("`") ? undefined : marks;
}

/**
 * The last plan in a message of Codex's. A tag in a sentence, in code or inside a plan opens none. In doubt it
 * takes more text, never less: what is left out would pass unread.
 */
export function proposedPlan(message: string): string | undefined {
  if (!message.includes(OPENING)) return;
  let first: number | undefined;
  let start: number | undefined;
  let fence: string | undefined;
  let depth = 0;

  for (const { 0: written, index } of message.matchAll(LINE)) {
    const line = written.trim();
    fence = fenceAfter(line, fence);
    if (line.startsWith(OPENING)) {
      const indent = written.indexOf(OPENING);
      const inside = index + indent + OPENING.length;
      first ??= inside;
      if (!fence && depth++ === 0 && (start === undefined || indent === 0)) start = inside;
    }
    if (!fence && depth > 0 && line.endsWith(CLOSING)) depth--;
  }
  // With a fence left open, there is no telling which tags are code.
  if (fence) start = first;
  if (start === undefined) return;
  const end = message.lastIndexOf(CLOSING);
  // Codex ends an unclosed plan with the message.
  const isClosed = end >= start && depth === 0;
  return message.slice(start, isClosed ? end : undefined).trim();
}
