import { expect, test } from "vitest";
import { expectLinear, fuzzGrowth } from "@/test/growth";
import { citedFiles } from "./citations";

test("many mentions among many namesakes take linear time", () =>
  expectLinear(
    (size) => Array.from({ length: size }, (_, index) => `src/${index}/index.ts`),
    (files) =>
      expect(citedFiles(files.join(" ").replaceAll("src/", ""), "/repo", files).length).toBe(files.length),
    16_000,
  ));

test("a cited file is found after any text, in linear time", () =>
  fuzzGrowth([..."a./:,#`1\\é \n", "](", "../"], (text) =>
    expect(citedFiles(`${text}\nSee \`db/a b.ts:12-14\`.`, "/repo", ["src/db/a b.ts"])).toEqual([
      "src/db/a b.ts",
    ]),
  ));
