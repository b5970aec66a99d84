/** What today's tokenizers tend to make one token of. */
const PIECE = new RegExp(
  [
    "[A-Z]?[a-z]{1,8}|[A-Z]{1,3}|\\d{1,2}",
    // Rules and runs of spaces pack well.
    "([^\\w\\s])\\1{3,31}|\\s{2,32}|\\n",
    "[!-~][!-/:-@[-`{-~]?",
    // Other alphabets; then kana, common Han characters and Hangul.
    "[\\u0080-\\u07ff]{1,3}|[\\u3040-\\u30ff\\u4e00-\\u9fff\\uac00-\\ud7af]{1,2}|\\S",
  ].join("|"),
  "g",
);

/** A rough count, for a model whose tokenizer is unknown. Unlike a count of bytes, it follows how dense the text is. */
export function roughTokens(text: string): number {
  let count = 0;
  // The last, failing test puts the pattern back at the start.
  while (PIECE.test(text)) count++;
  return count;
}
