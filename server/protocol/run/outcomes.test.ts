import { describe, expect, test } from "vitest";
import { SYSTEM } from "@/server/protocol/actor";
import { Project } from "@/test/project";
import { check, evidence } from "@/test/sample-evidence";
import { AGENT, PERSON, replay, Scenario } from "@/test/scenario";
import { outcomesOf } from "./outcomes";

/** The outcomes of one command, as "kind about by cause". */
function outcomes(given: Scenario, when: () => { events; state }): string[] {
  const before = given.run;
  return outcomesOf(before, when()).map(({ kind, about, by, cause }) =>
    [kind, about, by.kind, cause].filter(Boolean).join(" "),
  );
}

function approved(setup = {}) {
  const given = new Scenario(setup);
  given.verdict("approve");
  return given;
}

function collected(setup = {}) {
  const given = Scenario.building(setup);
  given.collect();
  return given;
}

const FAILING = evidence("broken", [check("failed")]);

describe("a plan", () => {
  test("that a model approves is approved, and then ends a run that only plans", () => {
    const given = new Scenario();
    const before = given.run;
    const found = outcomesOf(before, given.verdict("approve"));
    expect(found).toMatchObject([
      { kind: "approved", about: "plan", by: { kind: "model" }, sequence: given.run.sequence - 1 },
      { kind: "ended", about: "plan", by: { kind: "model" }, sequence: given.run.sequence },
    ]);
  });

  test("that also needs a person is approved only by that person", () => {
    const given = new Scenario({ scope: "full", settings: { policy: "model_then_person" } });
    expect(outcomes(given, () => given.submit())).toEqual([]);
    expect(outcomes(given, () => given.verdict("approve"))).toEqual([]);
    expect(outcomes(given, () => given.decide("approve"))).toEqual(["approved plan person"]);
  });

  test("is sent back by a model, and by a person", () => {
    const given = new Scenario();
    expect(outcomes(given, () => given.verdict("request_changes"))).toEqual(["sent_back plan model"]);
    given.submit();
    expect(outcomes(given, () => given.decide("request_changes"))).toEqual(["sent_back plan person"]);
  });

  test("that is refused in its last round goes back only when a person resumes the run", () => {
    const given = new Scenario({ cap: 1 });
    expect(outcomes(given, () => given.verdict("request_changes"))).toEqual([]);
    expect(outcomes(given, () => given.decide("resume"))).toEqual(["sent_back plan person"]);
  });

  test("that a model has refused in another run is sent back as its run starts", () => {
    const project = new Project();
    new Scenario({ project }).verdict("request_changes");
    const given = new Scenario({ project });
    expect(outcomes(replay([]), () => given)).toEqual(["sent_back plan model"]);
  });

  test("whose approval a person takes back is revoked, and not sent back too", () => {
    const given = approved();
    expect(outcomes(given, () => given.decide("request_changes"))).toEqual(["revoked plan person"]);
    const building = collected();
    expect(outcomes(building, () => building.decide("request_changes"))).toEqual(["revoked plan person"]);
  });

  test("loses its approval to a refusal in another run, and one that had none loses nothing", () => {
    const project = new Project();
    const [given, waiting] = [approved({ project }), new Scenario({ project })];
    new Scenario({ project }).decide("reject");
    expect(outcomes(given, () => given.submit("Plan 1"))).toEqual(["revoked plan system refused_elsewhere"]);
    expect(outcomes(waiting, () => waiting.verdict("approve"))).toEqual([]);
  });

  test("that its own agent replaces has no outcome until the next verdict", () => {
    const given = Scenario.building();
    expect(outcomes(given, () => given.submit("Another way"))).toEqual([]);
  });
});

describe("work", () => {
  test("is signed by a model, or by a person where one must, and its run ends", () => {
    const given = collected();
    expect(outcomes(given, () => given.validate(0, "passed"))).toEqual([
      "signed work model",
      "ended work model",
    ]);
    const strict = collected({ settings: { policy: "model_then_person" } });
    expect(outcomes(strict, () => strict.validate(0, "passed"))).toEqual([]);
    expect(outcomes(strict, () => strict.judge("passed"))).toEqual([
      "signed work person",
      "ended work person",
    ]);
  });

  test("is sent back by a failed check", () => {
    const given = Scenario.building();
    expect(outcomes(given, () => given.collect(FAILING))).toEqual(["sent_back work system failed_check"]);
  });

  test("is sent back by a model, and by a person while the agent is at it again", () => {
    const given = collected();
    expect(outcomes(given, () => given.validate(0, "failed"))).toEqual(["sent_back work model"]);
    expect(outcomes(given, () => given.judge("failed"))).toEqual(["sent_back work person"]);
  });

  test("that fails its last attempt goes back only when a person resumes the run", () => {
    const given = collected({ settings: { max_root_validations: 1 } });
    expect(outcomes(given, () => given.validate(0, "failed"))).toEqual([]);
    expect(outcomes(given, () => given.decide("resume"))).toEqual(["sent_back work person"]);
  });

  test("that its agent escalates is not sent back", () => {
    const given = Scenario.building();
    expect(outcomes(given, () => given.collect(undefined, { escalate: "I disagree." }))).toEqual([]);
  });

  test("whose signature a person takes back is revoked, and not sent back too", () => {
    const given = collected();
    given.validate(0, "passed");
    expect(outcomes(given, () => given.send(given.revocationCommand(), PERSON))).toEqual([
      "revoked work person",
    ]);
  });

  test("that is only reported ends its run, and is not signed", () => {
    const given = new Scenario({ scope: "tasks" });
    given.report(0);
    expect(outcomes(given, () => given.validate(0, "passed"))).toEqual(["ended work model"]);
  });

  test.each(["passed", "failed"] as const)("of a child that has %s is no outcome of the run", (verdict) => {
    const given = new Scenario({ scope: "tasks" });
    const [child, stopped] = given.delegate(0, 2);
    given.report(child);
    expect(outcomes(given, () => given.validate(child, verdict))).toEqual([]);
    expect(outcomes(given, () => given.stop(stopped))).toEqual([]);
  });
});

describe("a run ends", () => {
  test("when a person rejects its plan or its work", () => {
    const [planning, building] = [new Scenario(), collected()];
    expect(outcomes(planning, () => planning.decide("reject"))).toEqual(["ended plan person"]);
    expect(outcomes(building, () => building.decide("reject"))).toEqual(["ended work person"]);
  });

  test.each([AGENT, PERSON, SYSTEM])("when it is stopped by the $kind", (actor) => {
    const given = Scenario.building();
    expect(outcomes(given, () => given.stop(0, actor))).toEqual([`ended work ${actor.kind}`]);
  });
});

test("the events of an imported copy are no outcomes", () => {
  const { events, run } = approved();
  const imported = {
    ...events.at(-1),
    type: "run_imported",
    id: "copy",
    project_id: run.project_id,
    sequence: run.sequence + 1,
  };
  const copy = [...events, imported];
  expect(outcomes(replay([]), () => ({ events: copy, state: replay(copy) }))).toEqual([]);
});
