import { expect, test } from "vitest";
import { ownersOf } from "@/server/protocol/run/owners";
import { check, evidence } from "@/test/sample-evidence";
import { PERSON, RUN_ID, Scenario } from "@/test/scenario";
import { standingOf } from "./standing";

const FACTS = { trusted: true, objection: null };
const standings = ({ run }: Scenario, facts = {}) =>
  run.work.attempts.map((attempt) => standingOf(run, attempt, { ...FACTS, ...facts }).standing);
const objectionAt = (created_at: string) => ({ objection: { run_id: RUN_ID, by: PERSON, created_at } });

test("only the last attempt of a completed run is signed, and each earlier one keeps its verdict", () => {
  const given = Scenario.building();
  given.collect(evidence("one", [check("failed")]));
  given.collect(evidence("two"));
  expect(standings(given)).toEqual(["unsigned", "waiting"]);
  given.validate(0, "failed");
  given.collect(evidence("three"));
  given.validate(0, "passed");
  expect(standings(given)).toEqual(["unsigned", "failed", "signed"]);
  expect(standings(given, { trusted: false }).at(-1)).toBe("untrusted");
  given.send(given.revocationCommand(), PERSON);
  expect(standings(given).at(-1)).toBe("revoked");
});

test.each([
  ["model", "1999", "refused"],
  ["model", "2999", "refused"],
  ["person", "1999", "signed"],
  ["person", "2999", "refused"],
])("signed by a %s, an objection from %s leaves it %s", (signer, year, standing) => {
  const given = Scenario.building();
  given.collect(evidence());
  if (signer === "model") given.validate(0, "passed");
  else given.send(given.verdictCommand("passed"), PERSON);
  expect(standings(given, objectionAt(`${year}-01-01T00:00:00.000Z`))).toEqual([standing]);
});

test("where the collector asks for a person, the validator's pass signs nothing", () => {
  const given = Scenario.building();
  given.collect(evidence(), { person_signs: "Its plan is not approved." });
  given.validate(0, "passed");
  expect(standings(given)).toEqual(["waiting"]);
  expect(given.trace(0).attention.detail).toContain("a person must sign too. Its plan is not approved.");
});

test("each person whose agent's work an attempt holds becomes an owner, once", () => {
  const given = Scenario.building();
  const [first, second] = ["first", "second"].map((id) => ({ id, name: id }));
  given.collect(evidence("one", [check("failed")]), { owners: [first, first] });
  given.collect(evidence("two"), { owners: [second, first] });
  expect(ownersOf(given.run)).toEqual([first, second]);
});
