import fc from "fast-check";
import { expect, test } from "vitest";
import { RequestError } from "@/server/protocol/request-error";
import { fuzzGrowth } from "@/test/growth";
import { parseJson } from "./parse-json";

const parse = (json: string) => parseJson(json, { depth: 64, values: 1_000_000 });

test.each([
  ['{"plan": {"id": 1234567890123456789}}', "too large to keep exactly"],
  ['{"plan": {"step": "drop it", "a": [{"step": 1}], "step" : "keep it"}}', 'The key "step" is repeated'],
  ['{"a": 1, "\\u0061": 2}', 'The key "a" is repeated'],
])("%s is refused, since parsing would change it", (json, cause) => {
  expect(() => parse(json)).toThrow(cause);
});

test("whatever JSON.stringify writes is taken", () => {
  fc.assert(
    fc.property(fc.json(), (json) => void expect(parse(`[${json},${json}]`)[1]).toEqual(JSON.parse(json))),
    { seed: 1, numRuns: 500 },
  );
});

test("any text is parsed or refused in linear time", () =>
  fuzzGrowth([...'{}[]",:\\ 1-e.', '"a":'], (json) => {
    try {
      parse(json);
    } catch (error) {
      expect(error instanceof RequestError || error instanceof SyntaxError).toBe(true);
    }
  }));
