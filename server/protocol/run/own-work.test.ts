import { describe, expect, test } from "vitest";
import { checkVerdict } from "@/server/protocol/work/decide-work";
import { check, evidence } from "@/test/sample-evidence";
import { commands, PERSON, Scenario } from "@/test/scenario";
import { allowedDecisions } from "./allowed-decisions";

const OTHER = { kind: "person", id: "other", name: "a colleague" } as const;
const owned = (settings = {}) => ({
  run: { owner: { id: PERSON.id, name: PERSON.name } },
  settings: { allow_own_signature: false, ...settings },
});
const blocker = { severity: "blocker", title: "No way back", detail: "No way back", quote: null };

function refusedPlan(setup = owned()) {
  const given = new Scenario(setup);
  given.verdict("revise", { findings: [blocker] });
  return given;
}

function failedWork(setup = owned()) {
  const given = Scenario.building(setup);
  given.collect(evidence("x", [check("failed")]));
  return given;
}

function reportedChild(setup = owned(), outcome?: "passed" | "failed") {
  const given = new Scenario({ scope: "tasks", ...setup });
  given.delegate(0);
  given.report(1);
  if (outcome) given.validate(1, outcome);
  return given;
}

function reportedRoot(setup = owned()) {
  const given = new Scenario({ scope: "tasks", ...setup });
  given.report(0);
  return given;
}

function failedChild(setup = owned()) {
  const given = new Scenario({ scope: "tasks", ...setup });
  given.delegate(0);
  const delegated = given.run.sequence;
  given.report(1);
  const reported = given.run.sequence;
  given.validate(1, "failed");
  return Object.assign(given, { delegated, reported });
}

const validation = (trace: number, outcome: string) => ({
  ...{ type: "validate", trace, attempt: 1, outcome },
  ...{ reason: "I looked.", evidence: null },
});
const review = (decision: string) => ({
  ...{ type: "review_report", trace: 0, child: 1, attempt: 1 },
  ruling: commands.ruling(decision),
});
const rewind = (given: Scenario, sequence: number) => ({
  ...{ type: "rewind", trace: 0, sequence },
  ...{ reason: "Again.", past: given.past(sequence) },
});
const passedChild = (setup = owned()) => reportedChild(setup, "passed");
const contract = { completion_criteria: ["It works", "It has docs"], constraints: [] };

// biome-ignore format: one line a case
const LETS_THROUGH = [
  ["approve the plan", refusedPlan, ({ run }) => commands.decide(run, "approve")],
  ["edit and approve it", refusedPlan, ({ run }) => commands.decide(run, "approve", { plan: "My own text" })],
  ["set the reviewer's refusal aside", refusedPlan, ({ run }) => commands.decide(run, "review_again")],
  ["waive a finding", refusedPlan, () => ({ type: "waive_finding", finding_id: "F1", reason: "Fine." })],
  ["sign the work", failedWork, (given) => given.verdictCommand("passed")],
  ["waive a check", failedWork, () => ({ type: "waive_check", command: "npm test", reason: "Flaky." })],
  ["waive an item", failedWork, () => ({ type: "waive_item", attempt: 1, text: "It has docs", reason: "Later.", contract })],
  ["pass the root", reportedRoot, () => validation(0, "passed")],
  ["pass a child", reportedChild, () => validation(1, "passed")],
  ["accept a child", passedChild, () => review("ASCEND")],
  ["accept a child and add a task", passedChild, () => review("DESCEND_AGAIN")],
  ["rewind to have a failed report judged again", failedChild, (given) => rewind(given, given.reported)],
];

// biome-ignore format: one line a case
const HOLDS_BACK = [
  ["request changes", refusedPlan, ({ run }) => commands.decide(run, "request_changes")],
  ["reject", refusedPlan, ({ run }) => commands.decide(run, "reject")],
  ["escalate", refusedPlan, ({ run }) => commands.decide(run, "escalate")],
  ["revoke an approval", failedWork, ({ run }) => commands.decide(run, "request_changes")],
  ["send the work back", failedWork, (given) => given.verdictCommand("failed")],
  ["fail a child", reportedChild, () => validation(1, "failed")],
  ["send a child back", passedChild, () => review("REVISE_CHILD")],
  ["rewind to before a report", failedChild, (given) => rewind(given, given.delegated)],
];

describe("where people may not sign their own agents' work", () => {
  test.each(LETS_THROUGH)("an owner cannot %s, as a colleague can", (_, start, command) => {
    const [given, usual] = [start(), start(owned({ allow_own_signature: true }))];
    expect(given.attempt(command(given), PERSON)?.message).toContain("your own agent's");
    expect(given.attempt(command(given), OTHER)).toBeNull();
    expect(usual.attempt(command(usual), PERSON)).toBeNull();
  });

  test.each(HOLDS_BACK)("an owner can still %s", (_, start, command) => {
    const given = start();
    expect(given.attempt(command(given), PERSON)).toBeNull();
  });

  test("an owner can resume a run, and revoke a colleague's signature", () => {
    const given = failedWork();
    given.decide("escalate");
    given.decide("resume");
    given.send(given.verdictCommand("passed"), OTHER);
    expect(given.attempt(given.revocationCommand(), PERSON)).toBeNull();
  });

  test("the buttons agree with the refusals", () => {
    const [plan, work] = [refusedPlan(), failedWork()];
    const decider = { actor: PERSON, settings: plan.settings };
    expect(allowedDecisions(plan.state, decider).map(({ decision }) => decision)).toEqual([
      "request_changes",
      "reject",
      "escalate",
    ]);
    expect(checkVerdict(work.state, "passed", decider)).toContain("your own agent's");
  });

  test("the owner's agent still accepts its children", () => {
    const given = passedChild();
    given.review(1, "ASCEND");
    expect(given.trace(1).status).toBe("accepted");
  });
});
