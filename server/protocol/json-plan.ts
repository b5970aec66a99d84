import { isSafeNumber } from "lossless-json";
import { LIMITS } from "./limits";
import { scanJson } from "./scan-json";
import { isJsonObject, type Plan, planText } from "./text";

/**
 * An object goes as JSON, unless parsing would round a number or drop a repeated key: then the text is the plan.
 * Text that cannot be a JSON plan throws a SyntaxError.
 */
export function jsonPlan(text: string): Plan {
  const source = planText(text);
  const value: unknown = JSON.parse(source);
  let survives = true;
  scanJson(source, {
    onValue(depth) {
      if (depth > LIMITS.jsonDepth) throw new SyntaxError("it is nested too deeply");
    },
    onNumber(digits) {
      survives &&= isSafeNumber(digits);
    },
    onRepeatedKey() {
      survives = false;
    },
  });
  return survives && isJsonObject(value) ? value : text;
}
