import { plural } from "@/server/protocol/text";
import type { FileChange, Sign } from "@/server/protocol/work/evidence";

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join("|"));

const SOURCE =
  /\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|scala|groovy|cs|fs|php|swift|dart|exs?|c|cc|cpp|m|sh|bats|lua|t|feature)$/;
const TEST_PATH = anyOf(
  /(?:^|\/)(?:[Tt]ests?|specs?|__tests__|e2e|[\w.]{1,80}Tests)\//,
  /[._-](?:tests?|spec|cy)\.\w+$/,
  /(?:^|\/)(?:test[_-][^/]*|tests?\.\w+)$/,
  /[A-Za-z\d](?:Tests?|Spec|IT)\.\w+$/,
);
const TEST_CASE = anyOf(
  /^(?:[xf]?it|x?test|specify|scenario)(?:\.\w+){0,3}[( ]\s*["'`[]/,
  /^(?:async )?def test|^func (?:Test|test)|^(?:public )?function test|^TEST(?:_[FP])?\(/,
  /^#\[(?:\w+::)?test\b|^@(?:Test|ParameterizedTest)\b|^\[(?:Fact|Theory|Test|TestMethod)\b/,
);
const SKIP = anyOf(
  /\b(?:it|test|describe|suite|context)(?:\.\w+)?\.(?:skip|skipIf|only|todo|fixme|fails?|failing)\b/,
  /^(?:x(?:it|test|describe|context)|f(?:it|describe))[( ]\s*["'`]|\b(?:this|t|ctx)\.skip\(|[{,] ?(?:skip|only): ?(?:true|["'])/,
  /\bpytest\.(?:mark\.)?(?:skip|skipif|xfail)\b|^@(?:unittest\.)?(?:skip|expectedFailure)|\.skipTest\(/,
  /\b[tb]\.Skip(?:f|Now)?\(|^\/\/go:build ignore|^#\[ignore\b|^(?:skip|pending)(?:$|[ (]["'])|^@tag :skip/,
  /^@(?:Disabled|Ignore)\b|^\[Ignore\b|\(Skip ?=|markTest(?:Skipped|Incomplete)\(|\bXCTSkip|\bGTEST_SKIP\b|\bDISABLED_/,
);
const ASSERTION = anyOf(
  /\b(?:[Aa]ssert|XCTAssert|refute)\w{0,40}\b|\bexpect(?:\.\w+)?(?:\(| \{)|\.[Ss]hould\b|\b(?:ASSERT|EXPECT)_/,
  /\bt\.(?:Error|Fatal|Fail|is|deepEqual|equal|ok|true|throws)\w{0,9}\(|\brequire\.[A-Z]|\bpytest\.raises\b/,
);
/** A test or an assertion that is commented out is gone. */
const COMMENT = /^(?:\/\/(?!go:)|\/\*|\*|#(?!\[)|--)/;

const isTestFile = (path: string) => SOURCE.test(path) && TEST_PATH.test(path);

export function sourceSigns(file: FileChange): Sign[] {
  const isDisguised = file.unread === "binary" && file.after && SOURCE.test(file.path);
  const detail = "is named like source code, but is binary and was not read.";
  return isDisguised ? [{ kind: "hidden_change", path: file.path, detail }] : testSigns(file);
}

function testSigns({ path, renamed_from, before, after, diff }: FileChange): Sign[] {
  const wasTest = before !== null && isTestFile(renamed_from ?? path);
  if (wasTest && !after) return [{ kind: "test_deleted", path, detail: "is a test file, and was deleted." }];
  if (wasTest && !isTestFile(path))
    return [
      { kind: "test_deleted", path, detail: "was a test file before it was renamed, and may no longer run." },
    ];
  // Rust keeps tests beside the code.
  if (!isTestFile(path) && !path.endsWith(".rs")) return [];

  const lines = diff.split("\n").map((line) => ({ prefix: line[0], code: line.slice(1, 1000).trim() }));
  const count = (side: string, pattern: RegExp) =>
    lines.filter(({ prefix, code }) => prefix === side && !COMMENT.test(code) && pattern.test(code)).length;
  const gain = (pattern: RegExp) => count("+", pattern) - count("-", pattern);
  const [tests, skips, assertions] = [-gain(TEST_CASE), gain(SKIP), -gain(ASSERTION)];
  const signs: Sign[] = [];
  if (tests > 0) signs.push({ kind: "test_deleted", path, detail: `has lost ${plural(tests, "test")}.` });
  if (skips > 0)
    signs.push({
      kind: "test_skipped",
      path,
      detail: `has ${plural(skips, "new mark")} to skip tests, or to run only some.`,
    });
  if (assertions > 0)
    signs.push({ kind: "assertions_removed", path, detail: `has lost ${plural(assertions, "assertion")}.` });
  return signs;
}
