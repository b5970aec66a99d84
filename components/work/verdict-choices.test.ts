import { expect, test, vi } from "vitest";
import { verdictChoices } from "./verdict-choices";

const work = { attempts: [{ verdicts: [{ outcome: "failed" }] }], allowed_verdicts: [{ outcome: "passed" }] };
const readAgain = (validations: object[]) => ({ data: { validations }, isPlaceholderData: true });

test.each([
  ["nothing has loaded", { data: undefined }, false],
  ["the screen lacks the last verdict", readAgain([]), false],
  ["the screen holds every verdict, and is being read again", readAgain([{ outcome: "failed" }]), true],
])("a person may decide only on what they see: %s", (_, evidence, mayDecide) => {
  const choose = vi.fn();
  const [sign] = verdictChoices({ work, evidence }, choose);
  sign.run();
  expect([sign.disabled, choose.mock.calls.length]).toEqual(mayDecide ? [false, 1] : [true, 0]);
});
