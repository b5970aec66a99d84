import { describe, expect, test } from "vitest";
import { SYSTEM } from "@/server/protocol/actor";
import { waitingOn } from "@/server/protocol/run/state";
import { commands, MODEL, PERSON, Scenario } from "@/test/scenario";
import { brief, report, SUGGESTS_TASK } from "@/test/work";
import { owedActionId, replanActions } from "./actions";
import { allowedReviews } from "./decisions";
import { isAgentsTurn } from "./next";
import { ReviewDecision } from "./objects";

function withChildren(count = 1, settings = {}) {
  const given = new Scenario({ scope: "tasks", settings });
  given.delegate(0, count);
  return given;
}

function building() {
  const given = new Scenario({ scope: "full" });
  given.submit();
  given.verdict("approve");
  return given;
}

const takeOwed = (given: Scenario, child: number, fields = {}) =>
  given.act(given.trace(child).path.at(-1), owedActionId(given.trace(child)), fields);
const byPerson = (given: Scenario, trace: number, outcome: string, review = null) =>
  given.send(
    { type: "validate", trace, attempt: given.trace(trace).attempt, outcome, reason: "I looked.", review },
    PERSON,
  );

describe("the decision table", () => {
  const ALWAYS = ["REVISE_CHILD", "REPLAN_CURRENT", "FAIL"];
  test.each([
    ["failed", SUGGESTS_TASK, ALWAYS],
    ["passed", {}, ["ASCEND", "DESCEND_AGAIN", ...ALWAYS]],
    ["passed", SUGGESTS_TASK, ReviewDecision.options],
  ])("a report that %s allows exactly what it lists", (outcome, fields, allowed) => {
    for (const decision of ReviewDecision.options) {
      const given = withChildren();
      given.finish(1, outcome, report("satisfied", fields));
      expect(allowedReviews(given.trace(1))).toEqual(allowed);
      if (!allowed.includes(decision)) expect(() => given.review(1, decision)).toThrow(/Choose from/);
      else expect(given.review(1, decision).events[0].type).toBe("report_reviewed");
    }
  });

  test.each([
    ["ASCEND", "accepted", undefined],
    ["DESCEND_AGAIN", "accepted", "delegate"],
    ["ACCEPT_REFINE", "accepted", "delegate"],
    ["REJECT_REFINE", "accepted", undefined],
    ["REVISE_CHILD", "revision_requested", "resume"],
    ["REPLAN_CURRENT", "superseded", undefined],
    ["FAIL", "failed", undefined],
  ])("%s leaves the child %s, and is taken once", (decision, status, action) => {
    const given = withChildren();
    given.finish(1, "passed", report("satisfied", SUGGESTS_TASK));
    given.review(1, decision);
    expect([given.trace(1).status, given.trace(1).owed?.kind]).toEqual([status, action]);
    expect(() => given.review(1, "FAIL")).toThrow(/reviewed once/);
  });

  test("a person overrules and decides in one step", () => {
    const given = withChildren();
    given.finish(1, "failed");
    byPerson(given, 1, "passed", commands.ruling("ASCEND"));
    expect(given.trace(1).status).toBe("accepted");
    expect(() => byPerson(given, 1, "failed")).toThrow(/accepted/);
  });

  test("nobody overrules a validation that landed while they read", () => {
    const given = withChildren();
    given.finish(1, "failed");
    const unaware = {
      type: "validate",
      trace: 1,
      attempt: 1,
      outcome: "passed",
      reason: "Fine.",
      review: null,
      seen: "none",
    };
    expect(given.attempt(unaware, PERSON).code).toBe("stale");
  });

  test("a project may keep the upper reviews for people", () => {
    const given = withChildren(1, { person_review_depth: 1 });
    given.delegate(1);
    given.finish(2);
    given.review(2, "ASCEND");
    given.finish(1);
    expect(given.trace(1).attention.reason).toBe("review_needed");
    expect(() => given.review(1, "ASCEND")).toThrow(/a person reviews/);
    given.review(1, "ASCEND", {}, PERSON);
    expect(given.trace(0).below).toEqual({ total: 2, accepted: 2 });
  });
});

describe("reports", () => {
  test("two bad reports get every fault, and the third becomes the framework's", () => {
    const given = withChildren();
    const send = (body) => given.attempt({ type: "submit_report", trace: 1, attempt: 1, report: body });
    const faults = send(report("satisfied", { summary: " ", remaining_issues: ["One"], extra: 1 })).issues;
    expect(faults.map(({ path }) => path.join("."))).toEqual(["report.summary", "report.extra", "report"]);
    expect(send(report("protocol_error")).message).toContain("1 try left");
    expect(send(null).code).toBe("bad_input");
    expect(given.trace(1)).toMatchObject({
      status: "awaiting_review",
      ticket: null,
      report: { outcome: "protocol_error" },
    });
  });

  test("a trace with open children cannot report, and is told which", () => {
    expect(() => withChildren(25).report(0)).toThrow(/25 open children.*_20 \(running\)\.$/);
  });

  test("a revised brief takes effect on resuming, and the old attempt is then refused", () => {
    const given = withChildren();
    given.finish(1, "failed");
    given.review(1, "REVISE_CHILD", { approved_next_task: brief("Sharper") });
    expect(given.trace(1).brief_version).toBe(1);
    expect(() => given.report(0)).toThrow(/1 next action/);
    const id = owedActionId(given.trace(1));
    given.act(0, id);
    expect(given.trace(1)).toMatchObject({
      title: "Sharper",
      brief_version: 2,
      attempt: 2,
      report: null,
      brief_since: given.run.sequence,
    });
    expect(given.attempt({ type: "submit_report", trace: 1, attempt: 1, report: report() }).code).toBe(
      "stale",
    );
    expect(() => given.act(0, id)).toThrow(/taken once/);
  });

  test("a dropped resume needs a reason and fails the child", () => {
    const given = withChildren();
    given.finish(1);
    given.review(1, "REVISE_CHILD");
    expect(() => takeOwed(given, 1, { drop: true })).toThrow(/note/);
    takeOwed(given, 1, { drop: true, note: "Out of time." });
    expect(given.trace(1).status).toBe("failed");
  });

  test("through an outage a person may validate, and the run is not parked", () => {
    const given = withChildren();
    given.report(1);
    const asked = given.trace(1);
    given.send(
      {
        type: "record_no_validation",
        trace: 1,
        ticket: asked.ticket,
        kind: "outage",
        cause: "Down.",
        tokens: 0,
      },
      SYSTEM,
    );
    expect([given.run.status, given.trace(1).attention.reason]).toEqual(["active", "validation_needed"]);
    byPerson(given, 1, "failed");
    expect(given.send(commands.validated(asked, "passed"), MODEL).events.map(({ type }) => type)).toEqual([
      "validation_late",
    ]);
  });

  test("stopping clears what is below, and files the framework's report", () => {
    const given = withChildren();
    given.delegate(1, 3);
    given.finish(2);
    given.review(2, "DESCEND_AGAIN");
    given.finish(3);
    given.review(3, "REPLAN_CURRENT");
    given.stop(1);
    expect(given.trace(1)).toMatchObject({
      status: "awaiting_review",
      replans: [],
      report: { outcome: "failed" },
    });
    expect(given.trace(1).children).toEqual({ total: 3, accepted: 1, superseded: 1, failed: 1 });
  });
});

describe("replans", () => {
  test("wait for their batch, become one action, and hold back new work until it is taken", () => {
    const given = withChildren(3);
    for (const child of [1, 2, 3]) given.finish(child);
    given.review(1, "REPLAN_CURRENT");
    given.review(2, "REPLAN_CURRENT");
    expect(replanActions(given.trace(0))).toEqual([]);
    expect(() => given.delegate(0)).toThrow(/replan is pending/);
    given.review(3, "REVISE_CHILD");
    takeOwed(given, 3);

    const [action, ...others] = replanActions(given.trace(0));
    expect([action.replans.length, others]).toEqual([2, []]);
    expect(() => given.act(0, action.id, { drop: true, note: "No." })).toThrow(/cannot be dropped/);
    given.act(0, action.id, { note: "Split it differently." });
    expect(given.delegate(0)).toEqual([4]);
  });

  test("a failed hypothesis at the root withdraws the approval and renews the rounds", () => {
    const given = building();
    given.delegate(0);
    given.finish(1);
    given.review(1, "REPLAN_CURRENT", { retry_from: "hypothesis" });
    given.act(0, replanActions(given.trace(0))[0].id, { note: "It was the disk." });
    expect(given.run).toMatchObject({
      phase: "plan",
      approval: null,
      version: 4,
      max_review_rounds: 4,
      person_required: false,
    });
    expect(() => given.delegate(0)).toThrow(/No plan stands approved/);
  });
});

test("it is not an agent's turn while its only move would be refused", () => {
  const hasTurn = (given: Scenario) => isAgentsTurn(given.state, given.trace(0), true);
  const replanning = withChildren(3);
  replanning.finish(1);
  replanning.finish(2);
  replanning.review(1, "REPLAN_CURRENT");
  replanning.review(2, "DESCEND_AGAIN");
  expect(hasTurn(replanning)).toBe(false);

  const capped = withChildren(2, { max_failed_children: 1 });
  capped.finish(1);
  capped.finish(2);
  capped.review(1, "FAIL");
  expect(hasTurn(capped)).toBe(true);
  expect(() => capped.review(2, "FAIL")).toThrow(/alarmed/);
  expect(hasTurn(capped)).toBe(false);
});

test("a report stays its parent's to review when the project asks for people only afterwards", () => {
  const given = withChildren();
  given.finish(1);
  given.settings.person_review_depth = 1;
  expect(given.review(1, "ASCEND").state.traces.get(1).status).toBe("accepted");
});

describe("bounds", () => {
  test.each([
    ["REVISE_CHILD", { max_child_revisions: 1 }, "revision_cap", 1],
    ["REPLAN_CURRENT", { max_replans: 1 }, "replan_cap", 0],
    ["FAIL", { max_failed_children: 1 }, "failure_cap", 0],
  ])(
    "one %s too many is refused with one alarm, until a person grants more",
    (decision, settings, reason, owner) => {
      const given = withChildren(2, settings);
      given.finish(1);
      given.review(1, decision);
      const child = decision === "REVISE_CHILD" ? takeOwed(given, 1).made[0] : 2;
      given.finish(child);

      expect(() => given.review(child, decision)).toThrow(/A person has been alarmed/);
      const alarm = given.trace(owner).attention;
      expect(() => given.review(child, decision)).toThrow(/bound/);
      expect([given.run.status, given.trace(owner).attention]).toEqual([
        "active",
        { ...alarm, reason, alarm: true },
      ]);

      given.send({ type: "grant", trace: owner, bound: null, extra: 1 }, PERSON);
      given.review(child, decision);
      expect(given.run.tree.needs_person).toBe(false);
    },
  );

  test("depth and size are refused", () => {
    const given = withChildren(1, { max_depth: 1, max_traces: 3 });
    expect(() => given.delegate(1)).toThrow(/1 level deep/);
    expect(() => given.delegate(0, 2)).toThrow(/3 traces/);
  });
});

describe("the root", () => {
  test("failed validations return the work until the cap parks the run; a person may then pass it", () => {
    const given = building();
    for (const attempt of [1, 2, 3]) {
      expect(given.trace(0).attempt).toBe(attempt);
      given.report(0);
      expect(waitingOn(given.run)).toBe("model");
      given.validate(0, "failed");
    }
    expect(given.run.parked.reason).toBe("root_validation_cap");
    byPerson(given, 0, "passed");
    expect([given.run.status, given.run.phase, given.trace(0).status]).toEqual([
      "completed",
      "done",
      "accepted",
    ]);
  });

  test("an unfinished report parks the run, and resuming starts another attempt", () => {
    const given = building();
    given.report(0, report("partial"));
    expect(given.run.parked.reason).toBe("root_unfinished");
    given.decide("resume");
    expect(given.trace(0)).toMatchObject({ status: "running", attempt: 2, root_validations_spent: 0 });
  });

  test("a revocation withdraws a report under validation, whose pass is then late", () => {
    const given = building();
    given.report(0);
    const asked = given.trace(0);
    given.decide("request_changes");
    given.send(commands.validated(asked, "passed"), MODEL);
    expect([given.run.status, given.trace(0).status, given.trace(0).report]).toEqual([
      "active",
      "running",
      null,
    ]);
  });

  test("stopping it ends the run with no alarm, but an agent cannot stop its way out of a parked run", () => {
    const given = withChildren(2);
    given.send({ type: "dispute", reason: "Stuck." });
    expect(() => given.stop(0)).toThrow(/parked/);
    given.stop(0, PERSON);
    expect(given.run).toMatchObject({ status: "stopped", attention: null });
    expect(given.trace(0).below).toEqual({ total: 2, failed: 2 });
  });
});

describe("rewind", () => {
  test("restores the subtree, abandons what came later, and refuses work in flight", () => {
    const given = withChildren(2);
    given.delegate(1);
    given.report(3);
    const then = given.run.sequence;
    const inFlight = given.trace(3);
    given.validate(3, "passed");
    given.review(3, "DESCEND_AGAIN");
    takeOwed(given, 3);

    given.rewind(1, then);
    expect([1, 2, 3, 4].map((number) => [given.trace(number).status, given.trace(number).attempt])).toEqual([
      ["running", 2],
      ["running", 1],
      ["validating", 2],
      ["abandoned", 1],
    ]);
    expect(given.trace(3).ticket).toBeGreaterThan(inFlight.ticket);
  });

  test("an attempt's number is never used twice", () => {
    const given = withChildren();
    given.finish(1);
    const then = given.run.sequence;
    given.review(1, "REVISE_CHILD");
    takeOwed(given, 1);
    given.rewind(1, then);
    given.review(1, "REVISE_CHILD");
    takeOwed(given, 1);
    expect(given.trace(1).attempt).toBe(3);
  });

  test("stops at the approval, and at a closed trace", () => {
    const given = building();
    expect(() => given.rewind(0, given.run.build_since - 1)).toThrow(/never touches an approval/);
    given.delegate(0);
    const then = given.run.sequence;
    given.finish(1);
    given.review(1, "ASCEND");
    expect(() => given.rewind(1, then)).toThrow(/Rewind its parent/);
  });

  test("an abandoned child's external_id is free again", () => {
    const given = new Scenario({ scope: "tasks" });
    const ask = () => given.delegate(0, 1, { external_id: "same" });
    expect([ask(), ask()]).toEqual([[1], [1]]);
    given.rewind(0, 1);
    expect(ask()).toEqual([2]);
  });
});
