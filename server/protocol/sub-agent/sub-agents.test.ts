import { describe, expect, test } from "vitest";
import { allowedReviews } from "@/server/protocol/trace/decisions";
import { workRefusalChanges } from "@/server/protocol/work/refusals";
import { evidence } from "@/test/sample-evidence";
import { commands, MODEL, PERSON, Scenario } from "@/test/scenario";

const types = ({ events }) => events.map(({ type }) => type);
const status = (given: Scenario, number: number) => given.trace(number).status;

function started(setup = {}) {
  const given = Scenario.building(setup);
  given.startSubAgent("call");
  return given;
}

/** One stop, with the validator's answer and the hook's review. */
function stop(given: Scenario, content: string, outcome: "passed" | "failed", number = 1) {
  given.send(given.subAgentReport(number, "Done.", content));
  given.validate(number, outcome);
  given.send(given.subAgentReview(number));
}

describe("a sub-agent", () => {
  test("has its prompt as its brief, is nested as it was started, and is made once", () => {
    const given = started();
    expect(given.startSubAgent("inner", 1)).toBe(2);
    expect([given.startSubAgent("call"), given.startSubAgent("inner", 1)]).toEqual([1, 2]);
    expect(given.trace(2).path).toEqual([0, 1]);
    expect(given.read(given.trace(1).brief).objective).toBe("Add the limit.");
  });

  test("needs a run that is built in a checkout", () => {
    const given = new Scenario({ scope: "tasks" });
    expect(() => given.startSubAgent("call")).toThrow("built in a checkout");
  });

  test("that changed nothing is recorded, with no model asked and no pass", () => {
    const given = started();
    expect(types(given.send(given.subAgentReport(1, "I found it.")))).toEqual([
      "report_filed",
      "report_recorded",
    ]);
    expect(given.trace(1).report).toMatchObject({ recorded: "unchanged", validations: [] });
    expect(given.trace(0).below).toEqual({ total: 1, recorded: 1 });
  });

  test.each([
    ["no_brief", {}, null],
    ["no_model", { reviewers: [] }, "Do it."],
    ["budget", { settings: { token_budget: 200 } }, "Do it."],
  ])(
    "that cannot be judged (%s) is recorded with its change, and calls nobody",
    (recorded, setup, prompt) => {
      const given = Scenario.building(setup);
      given.send(given.subAgentReport(given.startSubAgent("call", 0, prompt), "Done.", "x"));
      expect(given.trace(1)).toMatchObject({
        status: "recorded",
        attention: null,
        report: { recorded, observed: { files: 1 } },
      });
    },
  );

  test("that passes is accepted", () => {
    const given = started();
    stop(given, "x", "passed");
    expect(status(given, 1)).toBe("accepted");
  });

  test("that fails is sent back within the bound, and then fails with no alarm", () => {
    const given = started({ settings: { max_child_revisions: 2, max_failed_children: 1 } });
    const after = ["a", "b", "c"].map((content) => {
      stop(given, content, "failed");
      return status(given, 1);
    });
    expect(after).toEqual(["running", "running", "failed"]);
    stop(given, "d", "failed", given.startSubAgent("other"));
    given.send(given.subAgentReport(2, "I give up.", "d"));
    given.send(given.subAgentReview(2));
    expect(given.trace(0)).toMatchObject({ attention: null, below: { failed: 2 } });
  });

  test("that is sent back and changes nothing is not judged again", () => {
    const given = started();
    stop(given, "x", "failed");
    expect(types(given.send(given.subAgentReport(1, "It is fine.", "x")))).toEqual([
      "report_filed",
      "validation_given",
    ]);
    given.send(given.subAgentReview(1));
    expect(status(given, 1)).toBe("failed");
  });

  test("is not sent back once it has ended", () => {
    const given = started();
    given.send(given.subAgentReport(1, "Done.", "x"));
    given.validate(1, "failed");
    given.send(given.subAgentReview(1, false));
    expect(status(given, 1)).toBe("failed");
  });

  test("that is gone is closed with the framework's report, and so is all below it", () => {
    const given = started();
    given.startSubAgent("inner", 1);
    given.send(given.subAgentReport(1, null));
    for (const number of [1, 2]) {
      expect(status(given, number)).toBe("failed");
      expect(given.read(given.trace(number).report.body).remaining_issues[0]).toContain("was gone");
    }
  });
});

describe("word that comes twice or late", () => {
  test.each(["passed", "failed"] as const)("changes nothing after a report that %s", (outcome) => {
    const given = started();
    const [report, review] = [given.subAgentReport(1, "Done.", "x"), given.subAgentReview(1)];
    given.send(report);
    expect(given.send(report).events).toEqual([]);
    given.validate(1, outcome);
    given.send(review);
    expect([...given.send(report).events, ...given.send(review).events]).toEqual([]);
  });

  test("opens one again that was taken for gone", () => {
    const given = started();
    given.send(given.subAgentReport(1, null));
    stop(given, "x", "passed");
    expect(given.trace(1)).toMatchObject({ status: "accepted", attempt: 2 });
  });

  test("of a child opens its parent again, which then keeps its verdict with no model asked", () => {
    const given = started();
    stop(given, "x", "passed");
    given.startSubAgent("inner", 1);
    expect(status(given, 1)).toBe("running");
    given.send(given.subAgentReport(2, "Read it."));
    expect(types(given.send(given.subAgentReport(1, "Done.", "x")))).not.toContain("validation_requested");
    given.send(given.subAgentReview(1));
    expect(status(given, 1)).toBe("accepted");
  });

  test("opens nothing once the whole work is submitted, or a person has failed it", () => {
    const given = started();
    given.send(given.subAgentReport(1, "Done.", "x"));
    given.validate(1, "passed");
    given.review(1, "FAIL", {}, PERSON);
    expect(given.attempt(given.subAgentReport(1, "Again.", "y"))?.code).toBe("not_allowed");
    given.collect();
    expect(() => given.startSubAgent("late")).toThrow("validating");
  });
});

test("no child keeps the root from being judged, and each is left saying what is known", () => {
  const given = Scenario.building();
  const [gone, waiting, passed, failed] = ["a", "b", "c", "d"].map((name) => given.startSubAgent(name));
  for (const number of [waiting, passed, failed]) given.send(given.subAgentReport(number, "Done.", "x"));
  given.validate(passed, "passed");
  given.validate(failed, "failed");
  given.collect(evidence());
  expect([0, gone, waiting, passed, failed].map((number) => status(given, number))).toEqual([
    "validating",
    "failed",
    "recorded",
    "accepted",
    "failed",
  ]);
});

test("where the project has a person review, the hook reviews nothing, and their comments go back", () => {
  const given = started({ settings: { person_review_depth: 1 } });
  stop(given, "x", "passed");
  expect(given.trace(1).attention.reason).toBe("review_needed");
  expect(allowedReviews(given.trace(1))).toEqual(["ASCEND", "REVISE_CHILD", "FAIL"]);

  const comments = [{ path: "src/limit.js", side: "after", line: 1, last_line: null, text: "Name it." }];
  const review = { decision: "REVISE_CHILD", reason: "See.", approved_next_task: null, retry_from: null };
  const unheard = { type: "validate", trace: 1, attempt: 1, outcome: "passed", comments, review };
  expect(given.attempt(unheard, PERSON)?.message).toContain("Send `failed`");
  given.send(
    { type: "validate", trace: 1, attempt: 1, outcome: "failed", comments, review, evidence: evidence("x") },
    PERSON,
  );
  given.send(given.subAgentReview(1));
  expect(status(given, 1)).toBe("running");
  expect(given.read(given.trace(1).report_history[0].validations[1].body).issues).toContain(
    "src/limit.js:1\n> x\nName it.",
  );
});

test.each([
  [
    "an outage",
    ({ ticket }) => ({
      type: "record_no_validation",
      trace: 1,
      ticket,
      kind: "outage",
      cause: "Down.",
      tokens: 0,
    }),
  ],
  [
    "an unreadable reply",
    (trace) => {
      const command = commands.validated(trace, "failed");
      return { ...command, result: { ...command.result, unclear: true } };
    },
  ],
])("%s neither fails a sub-agent nor calls a person", (_, answer) => {
  const given = started();
  given.send(given.subAgentReport(1, "Done.", "x"));
  given.send(answer(given.trace(1)), MODEL);
  expect(given.trace(1)).toMatchObject({ status: "recorded", attention: null, report: { validations: [] } });
});

test.each(["FAIL", "REVISE_CHILD"])(
  "after a person's %s of a sub-agent, a person signs the whole work",
  (decision) => {
    const given = Scenario.building({ settings: { person_review_depth: 1 } });
    given.collect(evidence("first"));
    given.validate(0, "failed");
    stop(given, "x", "passed", given.startSubAgent("call"));
    const before = given.run;
    given.review(1, decision, {}, PERSON);
    // They never saw the root's attempt.
    expect(workRefusalChanges(before, given.run)).toEqual([]);
    given.collect(evidence("x"));
    given.validate(0, "passed");
    expect(given.trace(0).attention.reason).toBe("signature_needed");
  },
);
