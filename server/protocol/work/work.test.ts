import { describe, expect, test } from "vitest";
import { SYSTEM } from "@/server/protocol/actor";
import { waitingOn } from "@/server/protocol/run/state";
import { isAgentsTurn } from "@/server/protocol/trace/next";
import { BASE, CHECKOUT, changedFile, check, evidence } from "@/test/sample-evidence";
import { commands, MODEL, PERSON, Scenario } from "@/test/scenario";
import { report } from "@/test/work";
import { changeDigest, patchDigest } from "./terms";

const types = ({ events }) => events.map(({ type }) => type);
const spent = (given: Scenario) => given.trace(0).root_validations_spent;
const failing = (content?: string) => evidence(content, [check("failed")]);
const lastVerdict = (given: Scenario) => given.read(given.run.work.attempts.at(-1).verdicts.at(-1).body);

function failedByModel(given = Scenario.building(), content?: string) {
  given.collect(evidence(content));
  given.validate(0, "failed");
  return given;
}

describe("the checklist", () => {
  test("is asked for at the approval of any full run, and of a run from a checkout once it is accepted", () => {
    const plain = new Scenario({ scope: "full" });
    plain.submit();
    expect(types(plain.verdict("approve"))).toContain("checklist_requested");

    const given = new Scenario({ scope: "full", run: { checkout: CHECKOUT } });
    given.submit();
    expect(types(given.verdict("approve"))).not.toContain("checklist_requested");
    const start = { type: "start_work", base: BASE, checks: [], inherits: [], carried: 0 };
    expect(types(given.send(start))).toEqual(["work_started", "checklist_requested"]);
    expect(given.send({ ...start, base: { ...BASE, tree: "f".repeat(40) } }).events).toEqual([]);
  });

  test("is frozen by its first answer", () => {
    const given = Scenario.building();
    const { ticket } = given.run.work.checklist;
    const freeze = (fault: string) =>
      given.send({ type: "freeze_checklist", ticket, checklist: { fault }, exchange: null }, SYSTEM);
    freeze("first");
    expect(freeze("second").events).toEqual([]);
    expect(given.read(given.run.work.checklist.body)).toEqual({ fault: "first" });
  });

  test("is not asked for where no model may write it", () => {
    expect(Scenario.building({ reviewers: [] }).run.work.checklist).toBeNull();
  });
});

describe("checks", () => {
  test.each(["failed", "timed_out"])("one that %s fails the attempt, with no model asked", (outcome) => {
    const given = Scenario.building();
    const result = given.collect(evidence("x", [check(outcome)]), { message: "The tests pass." });
    expect(types(result)).toEqual(["evidence_filed", "report_filed", "validation_given", "root_returned"]);
    expect(lastVerdict(given).issues[0]).toContain(`The tests ${outcome}.`);
    expect(spent(given)).toBe(1);
  });

  test("one that cannot start, or is left out, spends nothing and is not added", () => {
    const given = Scenario.building();
    const refusal = (checks) => given.attempt(given.evidenceCommand(evidence("x", checks)))?.message;
    expect(refusal([check("not_started")])).toContain("`npm test` could not start");
    expect(refusal([check(), check("not_started", "npm tset")])).toContain("`npm tset` could not start");
    expect(refusal([])).toContain("lacks this run's check `npm test`");
    expect(given.run.work).toMatchObject({ attempts: [], checks: ["npm test"] });
  });

  test("one that was added stays, and a second result cannot cover a failure", () => {
    const given = Scenario.building();
    given.collect(evidence("x", [check(), check("passed", "lint"), check("failed", "lint")]));
    expect(lastVerdict(given).outcome).toBe("failed");
    expect(given.attempt(given.evidenceCommand(evidence("y")))?.message).toContain("`lint`");
  });

  test("a failed one is repeated once on the same tree, and again after a person has resumed", () => {
    const given = Scenario.building({ settings: { max_root_validations: 9 } });
    given.collect(failing());
    expect(types(given.collect(failing()))).toContain("evidence_filed");
    expect(types(given.collect(evidence()))).toEqual(["work_repeated"]);
    given.collect(evidence());
    expect(given.run.parked?.reason).toBe("no_progress");
    given.decide("resume");
    expect(types(given.collect(evidence()))).toContain("validation_requested");
  });

  test("only a person waives one, which makes the same change new", () => {
    const given = Scenario.building({ settings: { max_root_validations: 9 } });
    given.collect(failing());
    given.collect(failing());
    const waiver = { type: "waive_check", command: "npm test", reason: "It is broken on main." };
    expect(given.attempt(waiver)?.code).toBe("forbidden");
    given.send(waiver, PERSON);
    expect(types(given.collect(evidence(undefined, [])))).toContain("validation_requested");
  });
});

describe("the verdict", () => {
  test("a pass signs the work and completes the run", () => {
    const given = Scenario.building();
    given.collect();
    const result = given.validate(0, "passed");
    expect(types(result)).toEqual(["validation_given", "work_signed", "run_ended"]);
    expect(result.events[1].actor).toEqual(MODEL);
  });

  test("a report is only a claim, whatever its outcome, and the agent waits for the evidence", () => {
    for (const outcome of ["satisfied", "partial"]) {
      const given = Scenario.building();
      expect(types(given.report(0, report(outcome)))).toEqual(["claim_filed"]);
      expect(isAgentsTurn(given.state, given.trace(0), true)).toBe(false);
      expect(given.attempt(given.verdictCommand("passed"), PERSON)?.message).toContain("only on evidence");
      given.collect();
      expect(given.read(given.trace(0).report.body).summary).toBe(report().summary);
      expect(given.run.parked?.reason).toBe(outcome === "partial" ? "root_unfinished" : undefined);
    }
  });

  test("the last allowed failure parks the run", () => {
    const given = Scenario.building();
    for (const content of ["a", "b", "c"]) failedByModel(given, content);
    expect(given.run.parked?.reason).toBe("root_validation_cap");
  });

  test("an outage spends no attempt and signs nothing", () => {
    const given = Scenario.building();
    given.collect();
    const outage = { kind: "outage", cause: "Down.", tokens: 0 };
    given.send({ type: "record_no_validation", trace: 0, ticket: given.trace(0).ticket, ...outage }, SYSTEM);
    expect([spent(given), given.run.status, waitingOn(given.run)]).toEqual([0, "active", "person"]);
  });

  test.each([{ files_left_out: 1 }, { files: [changedFile("a", "b", { unread: "too_large", diff: "" })] }])(
    "a change that was not sent whole goes to a person",
    (fields) => {
      const given = Scenario.building();
      expect(types(given.collect(evidence("x", [check()], fields)))).not.toContain("validation_requested");
      expect(given.trace(0).attention?.detail).toContain("too large");
    },
  );

  test("an escalation parks the run with its evidence, spends nothing, and judges nothing", () => {
    const given = Scenario.building();
    given.collect(evidence("x", [check("not_started")]), { escalate: "The tests fail on main." });
    expect(given.run.attention).toMatchObject({ reason: "disputed", detail: "The tests fail on main." });
    expect(spent(given)).toBe(0);
    given.decide("resume");
    expect(types(given.collect(evidence("x")))).toContain("validation_requested");
  });

  test("children that are still open do not keep the root from being judged", () => {
    const given = Scenario.building();
    const [child] = given.delegate(0);
    given.collect();
    expect([given.trace(child).status, given.trace(0).status]).toEqual(["failed", "validating"]);
  });

  test("evidence for an attempt that is over is stale", () => {
    const given = Scenario.building();
    const command = given.evidenceCommand(failing());
    given.send(command);
    expect(given.attempt(command)?.code).toBe("stale");
  });
});

describe("unchanged work", () => {
  test("is not judged again, also after other work in between, and parks the run the second time", () => {
    const given = failedByModel(failedByModel(undefined, "a"), "b");
    expect(types(given.collect(evidence("a", [])))).toEqual(["work_repeated"]);
    expect(types(given.collect(evidence("b", [])))).toEqual(["work_repeated", "run_parked"]);
    expect(spent(given)).toBe(2);
  });

  test("earns one new verdict by a direction that came after its failure", () => {
    const given = Scenario.building();
    given.direct("Before.");
    failedByModel(given);
    expect(types(given.collect())).toEqual(["work_repeated"]);
    given.direct("Skip step 3.", "second");
    failedByModel(given);
    expect(given.direct("Skip step 3.", "second").events).toEqual([]);
    expect(types(given.collect())).toEqual(["work_repeated"]);
  });

  test("is the same whether or not git saw a rename, and differs by mode", () => {
    const { after } = changedFile("b", "text");
    const digest = (...files) => changeDigest(evidence("x", [], { files }));
    expect(digest(changedFile("b", "text", { renamed_from: "a", before: after }))).toBe(
      digest(changedFile("b", "text"), changedFile("a", "", { before: after, after: null })),
    );
    expect(digest(changedFile("b", "text"))).not.toBe(
      digest(changedFile("b", "text", { after: { ...after, mode: "100755" } })),
    );
  });

  test("has the same patch after a rebase, and another once its lines move", () => {
    const patch = (base: string, diff: string) => {
      const before = changedFile("a", base).after;
      return patchDigest(evidence("x", [], { files: [changedFile("a", base + diff, { before, diff })] }));
    };
    expect(patch("old", "@@ -1 +1,2 @@\n one\n+new\n")).toBe(patch("new", "@@ -7 +7,2 @@ f()\n one\n+new\n"));
    expect(patch("old", "@@ -1 +1,2 @@\n one\n+new\n")).not.toBe(patch("old", "@@ -2 +2,2 @@\n two\n+new\n"));
    expect(patch("old", "")).not.toBe(patch("new", ""));
  });

  test("a new plan keeps the base and the attempts", () => {
    const given = failedByModel();
    given.submit("Another way");
    expect(given.attempt(given.evidenceCommand())?.code).toBe("not_allowed");
    expect(types(given.verdict("approve"))).toContain("checklist_requested");
    expect(given.attempt(given.verdictCommand("passed"), PERSON)?.message).toContain("set aside");
    expect(types(given.collect())).toEqual(["work_repeated"]);
    expect([spent(given), given.run.work.base]).toEqual([1, BASE]);
  });

  test("a new plan cannot take work away from its validator", () => {
    const given = Scenario.building();
    given.collect();
    expect(given.attempt(commands.submit("Another way"))?.code).toBe("not_allowed");
  });
});

describe("people", () => {
  test.each(["model_then_person", "person"])("under %s a person signs too", (policy) => {
    const given = Scenario.building({ settings: { policy } });
    given.collect();
    given.validate(0, "passed");
    expect([given.run.status, waitingOn(given.run)]).toEqual(["active", "person"]);
    given.judge("passed", { reason: null });
    expect([given.run.status, given.trace(0).attention]).toEqual(["completed", null]);
  });

  test("once one has refused, one signs too, and their refusal grants the next attempt", () => {
    const given = Scenario.building({ settings: { max_root_validations: 1 } });
    failedByModel(given);
    given.judge("failed");
    expect(given.run.status).toBe("active");
    given.collect(evidence("better"));
    given.validate(0, "passed");
    expect(given.trace(0).attention?.reason).toBe("signature_needed");
  });

  test("refusing an attempt that has failed already spends nothing, and keeps the next one's number", () => {
    const given = failedByModel();
    given.judge("failed");
    expect([given.trace(0).attempt, given.trace(0).status, spent(given)]).toEqual([2, "running", 1]);
  });

  test("a verdict is bound to the attempt that its maker saw, and an overrule needs a reason", () => {
    const given = failedByModel();
    const seen = given.verdictCommand("passed");
    expect(given.attempt({ ...seen, reason: null }, PERSON)?.code).toBe("bad_input");
    given.collect(evidence("other"));
    expect(given.attempt(seen, PERSON)?.code).toBe("stale");
  });

  test("a rewind cannot have work judged twice", () => {
    const given = Scenario.building();
    given.collect();
    const { sequence } = given.run;
    given.validate(0, "failed");
    expect(() => given.rewind(0, sequence)).toThrow("judged twice");
  });
});

describe("silence", () => {
  function silentFor(hours: number, given: Scenario) {
    given.now += hours * 3_600_000;
    return types(given.send({ type: "check_silence", heard_at: null }, SYSTEM));
  }

  test("never stalls a run from a checkout, and ends it quietly after a day", () => {
    const given = Scenario.building();
    expect(silentFor(23, given)).toEqual([]);
    expect(silentFor(2, given)).toEqual(["traces_closed", "run_ended"]);
    expect(given.run.end_reason).toContain("not signed");
  });

  test("does not end one that waits for a person", () => {
    const given = Scenario.building({ reviewers: [] });
    given.collect();
    expect(silentFor(100, given)).toEqual([]);
  });
});
