import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { renderToStaticMarkup } from "react-dom/server";
import { describe, expect, test } from "vitest";
import { expectLinear, fill } from "@/test/growth";
import { hasSamples, SAMPLES } from "@/test/samples";
import { parseMarkdown } from "./markdown";
import { prepare } from "./prepare";
import { lettersOf, locate } from "./quotes";
import { renderNodes } from "./render";
import { reveal } from "./reveal";

const html = (source: string, pins = []) => renderToStaticMarkup(renderNodes(parseMarkdown(source), 0, pins));

describe("nothing in a plan is hidden from its reader", () => {
  test.each([
    "<!-- SECRET -->",
    "<details><summary>x</summary>SECRET</details>",
    "[//]: # (SECRET)",
    "[label]: https://example.com 'SECRET'",
    "[text](https://example.com/SECRET)",
    "[text](https://example.com 'SECRET')",
    "[](SECRET)",
    "![SECRET](x.png)",
    "```js SECRET\nx\n```",
    "| a |\n|---|\n| b | SECRET |",
    "| a |\n|---|\n| <xxxxxxxx@example.com> | SECRET |",
    `${">".repeat(200)} SECRET`,
    "---\nnote: SECRET\n---\n# Title",
    "```mermaid\ngraph TD\n%% SECRET\n```",
  ])("%j", (source) => {
    expect(prepare(source).letters).toContain("SECRET");
  });

  test.each(["rm -rf /srv/*/cache/*", "pkg/__init__.py", "__main__.py", "2*3*4"])(
    "the marks in %s stay",
    (source) => {
      expect(html(source)).toContain(source);
      expect(html(`**Run** ${source}`)).toContain("<strong>Run</strong>");
    },
  );

  test("in any mix of Markdown's syntax", () => {
    const pieces = [
      "\n",
      "\n\n",
      "| ",
      "|-|",
      "> ",
      "- ",
      "1. ",
      "[",
      "](",
      ")",
      "![",
      "`",
      "```",
      "*",
      "<",
      ">",
    ];
    const source = fc.array(fc.constantFrom(...pieces, "[x] ", "    ", "# ", "---", '"', "]: ", "Q", "Q"), {
      maxLength: 60,
      size: "max",
    });
    fc.assert(
      fc.property(source, (parts) => {
        const shown = prepare(parts.join("")).letters;
        expect(shown.split("Q").length).toBe(parts.join("").split("Q").length);
      }),
      { seed: 1, numRuns: 2000 },
    );
  });

  test("in emphasis nested thousands deep", () => {
    expect(html(`${"*a ".repeat(20_000)}SECRET${" a*".repeat(20_000)}`)).toContain("SECRET");
  });

  test("in JSON", () => {
    expect(prepare({ a: [{ b: "c" }, [null, 7]], d: {}, e: [true] }).letters).toBe("a1bc21null27detrue");
  });

  test("invisible characters are spelled out, and emoji are left alone", () => {
    expect(reveal("a\u202Eb\u{E0041}\0")).toBe("a⟨U+202E⟩b⟨U+E0041⟩⟨U+0000⟩");
    expect(reveal("⚠️ 👩🏽‍💻 1️⃣")).toBe("⚠️ 👩🏽‍💻 1️⃣");
  });
});

test("only web and mail links can be followed, and nothing loads or runs", () => {
  const page = html(
    "[a](javascript:alert(1)) [b](/api/x) [c](//x.example) ![d](https://x.example/i.png) <img src=x> [e](https://ok.example)",
  );
  expect([...page.matchAll(/<\w+[^>]* (?:href|src)="([^"]*)"/g)].map((match) => match[1])).toEqual([
    "https://ok.example",
  ]);
});

test("a quote of the source is marked in the rendering, and its note follows the paragraph", () => {
  const source = "First.\n\n- [x] Drop **the `users` table** today\n\nLast.";
  const span = locate(prepare(source).letters, "[x] Drop **the `users`");
  const page = html(source, [{ ...span, id: "F1", kind: "finding", note: "NOTE" }]);
  expect([...page.matchAll(/<mark[^>]*>([^<]*)/g)].map((match) => match[1]).join("")).toBe("Drop the users");
  expect(page).toMatch(/today<\/p><div[^>]*>NOTE/);
});

test("a repeated quote is found near where it was selected, and a removed one is not found", () => {
  const letters = lettersOf("run tests, then run tests");
  expect(locate(letters, "run tests", 9)).toEqual({ start: 12, end: 20 });
  expect(locate(letters, "run … deploy")).toBeNull();
});

test.each([
  ["list", "- an item\n".repeat(20_000)],
  ["table", `| a | b |\n|-|-|\n${"| one | two |\n".repeat(10_000)}`],
  ["paragraph", "x".repeat(200_000)],
  ["code block", `\`\`\`js\n${"let a = 1;\n".repeat(20_000)}\`\`\``],
])("one enormous %s is cut into small chunks and loses nothing", (_, source) => {
  const { chunks, letters } = prepare(source);
  expect(Math.max(...chunks.map(({ weight }) => weight))).toBeLessThan(13_000);
  expect(letters).toBe(lettersOf(source));
});

test.skipIf(!hasSamples)("any line of a real plan can be pinned", () => {
  for (const name of readdirSync(`${SAMPLES}/plans`).filter((file) => file.endsWith(".md"))) {
    const source = readFileSync(`${SAMPLES}/plans/${name}`, "utf8");
    const { letters } = prepare(source);
    const lost = source.split(/\r?\n/).filter((line) => lettersOf(line) && !locate(letters, line));
    expect(lost, name).toEqual([]);
  }
});

test("a carriage return alone ends a line", () => {
  expect(html("# Menu\r\r1. Add a dish.\r")).toBe(html("# Menu\n\n1. Add a dish.\n"));
});

test("quotations too tangled to parse in linear time are shown as written", async () => {
  const tangled = (size: number) => fill("> # a\nb\n", size);
  expect(html(tangled(8000))).toContain("&gt; # a\nb\n");
  await expectLinear(tangled, prepare);
});
