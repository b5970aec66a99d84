/** An agent names its file, but never the folder or the type, so that it cannot open as a page or a program. */
export function fileName(source: string, extension: "md" | "txt" | "json"): string {
  const name =
    source
      .split(/[\\/]/)
      .at(-1)
      ?.replace(/\.\w+$/, "") ?? "";
  const words = name.match(/[\p{L}\p{N}_]+/gu) ?? ["document"];
  return `${[...words.join("-")].slice(0, 60).join("")}.${extension}`;
}
