import { expect, test } from "vitest";
import { choicesFor, decisionsAfter, letsThrough, wordsFor } from "./choices";

function trace(fields: object, suggested_next_task = null): never {
  const task_report = { next_step_suggestion: { suggested_next_task } };
  return {
    parent_trace_id: "parent",
    validation: null,
    allowed_decisions: [],
    task_report,
    ...fields,
  } as never;
}
const labels = (given: never) => choicesFor(given).map((choice) => wordsFor(given, choice).label);

test("accepting a report that failed validation is called an overrule, and is not the first offer", () => {
  const failed = trace({ status: "awaiting_review", validation: "failed" });

  expect(labels(failed)).toEqual(["Send back", "Overrule and accept", "Replan", "Fail"]);
});

test("the follow-up decisions need a pass and a suggested task", () => {
  const validating = { status: "validating" };

  expect(decisionsAfter(trace(validating, {}), "failed")).toEqual(["REVISE_CHILD", "REPLAN_CURRENT", "FAIL"]);
  expect(decisionsAfter(trace(validating), "passed")).not.toContain("ACCEPT_REFINE");
  expect(decisionsAfter(trace(validating, {}), "passed")).toHaveLength(7);
});

test("the root is passed or failed, and once it has failed only passed", () => {
  const root = { parent_trace_id: null };

  expect(labels(trace({ ...root, status: "validating" }))).toEqual(["Pass the result", "Fail the result"]);
  expect(labels(trace({ ...root, status: "awaiting_review", validation: "failed" }))).toEqual([
    "Pass the result",
  ]);
  expect(labels(trace({ ...root, status: "running" }))).toEqual([]);
});

test("a sub-agent that passed is sent back as a failure, so that the comments reach it", () => {
  const passed = trace({ status: "awaiting_review", validation: "passed", sub_agent: {} });

  expect(choicesFor(passed)).toEqual([
    { outcome: "passed", decision: "ASCEND" },
    { outcome: "failed", decision: "REVISE_CHILD" },
    { outcome: "failed", decision: "FAIL" },
  ]);
  expect(decisionsAfter(passed, "passed")).toEqual(["ASCEND"]);
});

test("someone who may not sign is left with the ways to hold a report back", () => {
  const left = (given: never) =>
    choicesFor(given).flatMap((choice) => (letsThrough(given, choice) ? [] : wordsFor(given, choice).label));

  expect(left(trace({ status: "validating" }))).toEqual(["Send back", "Replan", "Fail"]);
  expect(left(trace({ status: "awaiting_review", validation: "passed" }))).toEqual([
    "Send back",
    "Replan",
    "Fail",
    "Overrule only",
  ]);
});
