import { describe, expect, test } from "vitest";
import { changedFile, check, evidence } from "@/test/sample-evidence";
import { AGENT, PERSON, Scenario } from "@/test/scenario";
import { withoutWaived } from "./contract";
import { findPlaces } from "./find-places";
import { NewLineComment } from "./place";
import { workRefusalChanges } from "./refusals";

const types = ({ events }) => events.map(({ type }) => type);
const lastVerdict = (given: Scenario) => given.read(given.run.work.attempts.at(-1).verdicts.at(-1).body);

const DIFF = `@@ -10,4 +10,5 @@ function login(user) {
 function login(user) {
-  requireToken(user);
+  if (user.trusted)
+    return true;

   return check(user);
\\ No newline at end of file
`.replace("\n\n", "\n \n");
const FILES = [changedFile("src/auth.js", "", { diff: DIFF }), changedFile("docs/a b.md", "return true;")];

describe("comments", () => {
  function commented(comment: object, outcome = "failed") {
    const given = Scenario.building();
    given.collect(evidence("x", [check()], { files: FILES }));
    const comments = [NewLineComment.parse({ path: "src/auth.js", text: "Why?", ...comment })];
    const refusal = given.attempt(given.verdictCommand(outcome, { comments, reason: null }), PERSON);
    return refusal?.message ?? lastVerdict(given).issues.at(-1);
  }

  test.each([
    [{ line: 11 }, "src/auth.js:11\n> if (user.trusted)\nWhy?"],
    [{ line: 11, last_line: 12 }, "src/auth.js:11-12\n> if (user.trusted)\n> return true;\nWhy?"],
    [{ line: 11, side: "before" }, "src/auth.js:11 (before the change)\n> requireToken(user);\nWhy?"],
    [{}, "src/auth.js\nWhy?"],
  ])("on %j reach the agent with file, line and text, and need no other reason", (comment, told) => {
    expect(commented(comment)).toBe(told);
  });

  test.each([
    { line: 9 },
    { line: 12, last_line: 11 },
    { line: 14, last_line: 15 },
    { line: 14, side: "before" },
  ])("on %j, which the diff does not show, are refused", (comment) =>
    expect(commented(comment)).toContain("does not show these lines"),
  );

  test("on a file that did not change are refused", () => {
    expect(commented({ path: "src/other.js" })).toContain("no such file");
  });

  test("are no reason to sign what has not passed", () => {
    expect(commented({ line: 11 }, "passed")).toContain("needs a reason");
  });
});

describe("the validator's words lead", () => {
  const place = (path, line = null, last_line = null, side = "after") => ({ path, side, line, last_line });
  test.each([
    ["In src/auth.js, `return true;` skips it.", [place("src/auth.js", 12)]],
    ["`src/auth.js` lost `requireToken(user)`.", [place("src/auth.js", 11, null, "before")]],
    ["`if (user.trusted)\n return true` is new.", [place("src/auth.js", 11, 12)]],
    ["It ends in `check(user)`", [place("src/auth.js", 14)]],
    ["See docs/a b.md and ./src/auth.js.", [place("src/auth.js"), place("docs/a b.md")]],
    ["src/auth.js has `made up`.", [place("src/auth.js")]],
    ["docs/a b.md explains `user.trusted`.", [place("src/auth.js", 11), place("docs/a b.md")]],
    ["Two files hold `return true;`.", []],
    ["See lib/src/auth.js.", []],
  ])("from %j", (answer, places) => expect(findPlaces(answer, FILES)).toEqual(places));
});

describe("a waived item", () => {
  const contract = { completion_criteria: ["It works.", "It has docs."], constraints: ["Leave auth alone."] };
  function failed() {
    const given = Scenario.building({ settings: { max_root_validations: 9 } });
    given.collect(evidence("x"));
    given.validate(0, "failed");
    return given;
  }
  const waiver = (text: string, attempt = 1) => ({
    type: "waive_item",
    attempt,
    text,
    reason: "Fine.",
    contract,
  });

  test("earns the same change a new verdict without it", () => {
    const given = failed();
    expect(types(given.collect(evidence("x")))).toEqual(["work_repeated"]);
    given.send(waiver("Leave auth alone."), PERSON);
    expect(types(given.collect(evidence("x")))).toContain("validation_requested");
    expect(withoutWaived(given.run, contract).constraints).toEqual([]);
  });

  test("stays waived if it is a criterion, and is asked again of another change if it is a constraint", () => {
    const given = failed();
    for (const text of ["It has docs.", "Leave auth alone."]) given.send(waiver(text), PERSON);
    given.collect(evidence("y"));
    expect(withoutWaived(given.run, contract)).toEqual({ ...contract, completion_criteria: ["It works."] });
  });

  test("takes a person, the last attempt, an item of the run, and never the request itself", () => {
    const given = failed();
    given.collect(evidence("y"));
    expect(given.attempt(waiver("It has docs.", 2), AGENT)?.code).toBe("forbidden");
    expect(given.attempt(waiver("It has docs.", 1), PERSON)?.code).toBe("stale");
    expect(given.attempt(waiver("It flies.", 2), PERSON)?.message).toContain("no such item");
    expect(given.attempt(waiver("It works.", 2), PERSON)?.message).toContain("Sign the work yourself");
  });
});

describe("a revoked signature", () => {
  function signed() {
    const given = Scenario.building({ settings: { max_root_validations: 1 } });
    given.collect(evidence("x"));
    given.validate(0, "passed");
    return given;
  }

  test("opens the run again with one more attempt, and a person signs from then on", () => {
    const given = signed();
    given.send(given.revocationCommand(), PERSON);
    expect(given.run).toMatchObject({ status: "active", phase: "build" });
    expect(types(given.collect(evidence("x")))).toEqual(["work_repeated"]);
    given.collect(evidence("y"));
    given.validate(0, "passed");
    expect(given.trace(0).attention.reason).toBe("signature_needed");
  });

  test("makes the project's refusal of that change", () => {
    const given = signed();
    const before = given.run;
    given.send(given.revocationCommand(), PERSON);
    expect(workRefusalChanges(before, given.run)).toMatchObject([{ effect: "make", by: "person" }]);
  });

  test("takes a person and the signed attempt, once", () => {
    const given = signed();
    expect(given.attempt(given.revocationCommand(), AGENT)?.code).toBe("forbidden");
    expect(given.attempt(given.revocationCommand({ attempt: 2 }), PERSON)?.code).toBe("stale");
    expect(given.attempt(given.verdictCommand("failed"), PERSON)?.code).toBe("not_allowed");
    given.send(given.revocationCommand(), PERSON);
    expect(given.attempt(given.revocationCommand(), PERSON)?.message).toContain("revoked already");
  });
});
