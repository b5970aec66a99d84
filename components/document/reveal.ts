import { withLineFeeds } from "@/server/protocol/text";

const UNSEEN = /(?![\n\t])[\p{Cc}\p{Default_Ignorable_Code_Point}\u2028\u2029]/gu;

/** Where such a character does its ordinary job: inside an emoji, or joining letters in some scripts. */
const ORDINARY =
  /(?<=\p{Extended_Pictographic})[\uFE0E\uFE0F]|(?<=[\d#*])\uFE0F(?=\u20E3)|(?<=\p{Extended_Pictographic}(?:\uFE0F|\p{Emoji_Modifier})?)\u200D(?=\p{Extended_Pictographic})|(?<=[\p{sc=Arabic}\p{sc=Devanagari}\p{sc=Bengali}\p{sc=Malayalam}\p{sc=Sinhala}])[\u200C\u200D]/uy;

const spelled = (character: string) =>
  `⟨U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}⟩`;

/** Finds what was spelled out. */
export const REVEALED = /((?:⟨U\+[0-9A-F]{4,6}⟩)+)/;

const UNSEEN_IN_CODE = /(?![ \t])[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}\p{Z}\u2800]/gu;

/** For one line of code, where no such character is ordinary, and neither is a line break or an odd space. */
export function revealCode(line: string): string {
  return line.replace(UNSEEN_IN_CODE, spelled);
}

/** For a path or a command, which a tab or a space at either end makes another. */
export function revealName(name: string): string {
  return revealCode(name).replace(/\t|^ | $/g, spelled);
}

/** Spells out characters that a model reads but a person cannot see, or that reorder what they see. */
export function reveal(text: string): string {
  const lines = withLineFeeds(text);
  return lines.replace(UNSEEN, (character, offset: number) => {
    ORDINARY.lastIndex = offset;
    if (ORDINARY.test(lines)) return character;
    return spelled(character);
  });
}
