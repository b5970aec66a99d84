export type JsonVisitor = {
  /** Called for each list or object, and for each of its members after the first. */
  onValue(depth: number): void;
  onNumber(digits: string): void;
  onRepeatedKey(key: string): void;
};

/** Walks JSON text for what JSON.parse would hide or choke on. It does not check that the text is JSON. */
export function scanJson(json: string, { onValue, onNumber, onRepeatedKey }: JsonVisitor): void {
  const tokens = /["[\]{},]|-?\d[\d.eE+-]*/g;
  const colon = /\s*:/y;
  const open: (Set<string> | null)[] = [];
  for (let token = tokens.exec(json)?.[0]; token; token = tokens.exec(json)?.[0]) {
    if (token === '"') {
      const start = tokens.lastIndex;
      tokens.lastIndex = colon.lastIndex = endOfString(json, start);
      const keys = open.at(-1);
      if (!keys || !colon.test(json)) continue;
      const written = json.slice(start, tokens.lastIndex - 1);
      const key: string = written.includes("\\") ? JSON.parse(`"${written}"`) : written;
      if (keys.has(key)) onRepeatedKey(key);
      keys.add(key);
    } else if (token === "]" || token === "}") open.pop();
    else if (token === "[" || token === "{") onValue(open.push(token === "{" ? new Set() : null));
    else if (token === ",") onValue(open.length);
    else onNumber(token);
  }
}

function endOfString(json: string, from: number): number {
  for (let quote = json.indexOf('"', from); quote !== -1; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return json.length;
}
