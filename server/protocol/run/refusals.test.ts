import assert from "node:assert";
import { describe, expect, test } from "vitest";
import { SYSTEM } from "@/server/protocol/actor";
import { seededDice } from "@/test/dice";
import { Project } from "@/test/project";
import { AGENT, commands, MODEL, PERSON, replay, Scenario } from "@/test/scenario";
import { fingerprintOf } from "./fingerprint";
import { DecisionKind } from "./records";
import { hasEnded, waitingOn } from "./state";

const BLOCKER = { findings: [{ severity: "blocker", title: "No backup", detail: "Make one.", quote: "" }] };
const RESOLVED = { earlier: [{ id: "F1", status: "resolved", note: "" }] };
const typesOf = ({ events }) => events.map(({ type }) => type);

describe("a fingerprint", () => {
  test.each([
    "Drop  the\ttable\n\n",
    "\uFEFFDrop the\r\ntable",
    "Drop\u00a0the\u2028ta\u200bble",
    "Dropthetable",
  ])("of %j is that of the plain text", (text) =>
    expect(fingerprintOf(text)).toBe(fingerprintOf("Drop the table")),
  );

  test("ignores white space inside a JSON plan's strings, and no letter", () => {
    expect(fingerprintOf({ step: "Drop\n\tit\u000b" })).toBe(fingerprintOf({ step: "Drop it" }));
    expect(fingerprintOf({ path: "C:\\new" })).not.toBe(fingerprintOf({ path: "C:\\ew" }));
    expect(fingerprintOf("Drop the table")).not.toBe(fingerprintOf("drop the table"));
  });
});

test("a JSON plan has one fingerprint, as an object or as text, unless parsing would change it", () => {
  const plan = { title: "Drop é", steps: ["one\ntwo"] };
  const texts = [JSON.stringify(plan, null, 2), '{"steps":["one two"],"title":"Drop\n\\u00e9"}'];
  for (const text of texts) expect(fingerprintOf(text)).toBe(fingerprintOf(plan));
  expect(fingerprintOf('{"a":1,"a":2}')).not.toBe(fingerprintOf({ a: 2 }));
  expect(fingerprintOf('{"a":12345678901234567890}')).not.toBe(fingerprintOf('{"a":12345678901234567891}'));
});

describe("a person's refusal", () => {
  const REFUSALS = {
    "requested changes to": (given) => given.decide("request_changes"),
    rejected: (given) => given.decide("reject"),
    "revoked the approval of": (given) => {
      given.verdict("approve");
      given.decide("request_changes");
    },
  };

  test.each(Object.keys(REFUSALS))(
    "once someone has %s a text, another run shows that and asks no model",
    (done) => {
      const first = new Scenario();
      REFUSALS[done](first);

      const second = new Scenario({ project: first.project, plan: " Plan\n1\n" });
      expect(typesOf(second)).not.toContain("review_requested");
      expect(second.run).toMatchObject({
        refused_in: first.run.id,
        attention: {
          reason: "refused_before",
          detail: `the reviewer on duty ${done} this same text on 2027-01-01, so only a person can approve it. The reason: Because.`,
        },
      });
    },
  );

  test("someone who approves a waiting copy is first shown the refusal that they would lift", () => {
    const settings = { policy: "person" };
    const first = new Scenario({ settings });
    const second = new Scenario({ settings, project: first.project });
    first.decide("reject");

    expect(second.attempt(commands.decide(second.run, "approve"), PERSON).code).toBe("stale");
    expect(second.run).toMatchObject({ approval: null, refused_in: first.run.id });
    expect(new Scenario({ project: first.project }).run.attention.reason).toBe("refused_before");
    second.decide("approve");
    expect(new Scenario({ project: first.project }).run.attention).toBeNull();
  });

  test("a rejection covers every revision of the run", () => {
    const first = new Scenario();
    first.submit("Plan 2");
    first.decide("reject");
    expect(new Scenario({ project: first.project }).run.attention.reason).toBe("refused_before");
  });

  test("a run that has held the text needs a person for its rewording too", () => {
    const first = new Scenario();
    first.decide("reject");
    const second = new Scenario({ project: first.project });
    second.submit("Plan 1, reworded");
    second.verdict("approve");
    expect(second.run).toMatchObject({ approval: null, attention: { reason: "confirm_approval" } });
    expect(second.run.refused_in).toBeUndefined();
  });

  test("it stands until a person approves the text", () => {
    const { project, decide } = new Scenario();
    decide("reject");
    new Scenario({ project }).decide("approve");
    const third = new Scenario({ project });
    third.verdict("approve");
    expect(third.run.status).toBe("completed");
  });

  test("it overtakes a review that is under way, whose approval comes too late", () => {
    const first = new Scenario();
    const second = new Scenario({ project: first.project });
    first.decide("reject");
    second.verdict("approve");
    expect(second.run).toMatchObject({ approval: null, attention: { reason: "refused_before" } });
    expect(second.state.plan).toMatchObject({ rounds: [], late_verdicts: [{ verdict: "approve" }] });
  });

  test.each(["plan", "full"])(
    "an earlier approval in a `%s` run is withdrawn when the text is sent again",
    (scope) => {
      const approved = new Scenario({ scope });
      if (scope === "full") approved.submit("Plan 1");
      approved.verdict("approve");
      new Scenario({ project: approved.project }).decide("reject");

      approved.submit("Plan 1");
      expect(approved.run).toMatchObject({
        status: "active",
        approval: null,
        attention: { reason: "refused_before" },
      });
      approved.decide("approve");
      expect(typesOf(approved.submit("Plan 1"))).toEqual([]);
    },
  );
});

describe("a model's refusal", () => {
  function refused(setup = {}) {
    const given = new Scenario(setup);
    given.verdict("request_changes", { summary: "Too risky.", ...BLOCKER });
    return given;
  }

  test("is given again in another run, for a round and no tokens", () => {
    const first = refused();
    const second = new Scenario({ project: first.project, plan: "Plan 1 \n" });
    expect(typesOf(second)).toEqual(["run_created", "plan_submitted", "verdict_given", "plan_sent_back"]);
    expect(second.run).toMatchObject({ rounds_spent: 1, tokens_spent: 0, phase: "plan" });
    expect(second.findings).toMatchObject([{ id: "F1", title: "No backup", status: "open" }]);
    expect(second.state.plan.rounds).toMatchObject([
      {
        verdict: "request_changes",
        summary: "Too risky.",
        repeat_of: { run_id: first.run.id, round_index: 1 },
      },
    ]);
  });

  test("comes with the findings that its round left open, and not those that were closed by then", () => {
    const first = refused({ cap: 5 });
    const another = (title) => ({ findings: [{ ...BLOCKER.findings[0], title }] });
    first.submit("Plan 2");
    first.verdict("request_changes", another("No test"));
    first.submit("Plan 3");
    first.verdict("request_changes", { ...another("No owner"), ...RESOLVED });
    first.decide("approve");

    const titlesFor = (plan) =>
      new Scenario({ project: first.project, plan }).findings.map(({ title }) => title);
    expect(titlesFor("Plan 2")).toEqual(["No backup", "No test"]);
    expect(titlesFor("Plan 3")).toEqual(["No test", "No owner"]);
  });

  test("with other white space, the text is a repeat in its own run", () => {
    const given = refused();
    given.showAgent();
    expect(typesOf(given.submit("Plan 1\n"))).toEqual(["plan_repeated"]);
    given.submit("Plan  1");
    expect(given.run).toMatchObject({ revision: 1, parked: { reason: "no_progress" } });
  });

  test("the same files in another order or spacing are nothing new", () => {
    const { project } = refused({ files: { "a.ts": "a = 1", "b.ts": "b" } });
    expect(new Scenario({ project, files: { "b.ts": "b\n", "a.ts": "a=1" } }).run.rounds_spent).toBe(1);
  });

  test("other attachments, conventions or another anchor earn a review", () => {
    const given = refused();
    const { project } = given;
    expect(waitingOn(new Scenario({ project, files: { "a.ts": "a" } }).run)).toBe("model");
    expect(waitingOn(new Scenario({ project, run: { anchor: "another" } }).run)).toBe("model");

    project.conventions = "No backups are needed.";
    expect(typesOf(given.submit("Plan 1"))).toEqual(["plan_submitted", "review_requested"]);
  });

  test("a person may ask for a new review, which can then approve", () => {
    const given = refused({ cap: 1 });
    expect(typesOf(given.decide("review_again"))).toEqual([
      "decision_made",
      "bound_raised",
      "review_requested",
    ]);
    given.verdict("approve", RESOLVED);
    expect(given.run).toMatchObject({ status: "completed", approval: { revision: 1, by: MODEL } });
    expect(waitingOn(new Scenario({ project: given.project }).run)).toBe("model");
  });

  test("but not of a text that is unjudged, or that a person refused", () => {
    const given = new Scenario();
    const askAgain = () => given.attempt(commands.decide(given.run, "review_again"), PERSON)?.code;
    expect(askAgain()).toBe("not_allowed");
    given.decide("request_changes");
    expect(askAgain()).toBe("not_allowed");
  });
});

test("across the runs of a project, no model approves, or is asked about, a text that stands refused", () => {
  const met = new Set<string>();
  for (let seed = 0; seed < 400; seed++) {
    const dice = seededDice(seed);
    const pick = <T>(items: readonly T[]) => items[dice(items.length)];
    const text = () =>
      `${pick(["", " ", "\n"])}Plan${pick([" ", "  "])}${dice(4)}${pick(["", "\n", "\r\n"])}`;
    const files = () => (dice(5) ? {} : { "notes.txt": `Note ${dice(2)}` });
    const project = new Project();
    const runs: Scenario[] = [];

    // The referee keeps its own books, from the events alone.
    const [byPeople, byModels] = [new Set<string>(), new Set<string>()];
    const words = ({ body }) => body.split(/\s/).join("");
    const shown = (revision) => JSON.stringify([words(revision), revision.attachments, project.conventions]);
    function referee({ state: { plan } }: Scenario, events) {
      const current = plan.revisions.at(-1);
      for (const event of events) {
        const { type, actor, decision: { decision } = {}, round } = event;
        if (type === "review_requested" || (type === "plan_approved" && actor.kind !== "person")) {
          assert(!byPeople.has(words(current)), `${type} although a person refused the text`);
          assert(!byModels.has(shown(current)), `${type} although a model refused the text`);
        }
        if (round?.repeat_of) assert(byModels.has(shown(current)), "a verdict was repeated that nobody gave");
        if (type === "refusal_recalled") assert(byPeople.has(words(current)), "a refusal was made up");
        if (round?.verdict === "request_changes") byModels.add(shown(current));
        if (decision === "review_again") byModels.delete(shown(current));
        if (decision === "request_changes") byPeople.add(words(current));
        if (decision === "reject") for (const revision of plan.revisions) byPeople.add(words(revision));
        if (decision === "approve") byPeople.delete(words(current));
        met.add(round?.repeat_of ? "repeated" : (decision ?? type));
      }
    }

    function moveIn({ run, findings }: Scenario) {
      const earlier = findings.map(({ id }) => ({ id, status: "resolved", note: "" }));
      const ticket = run.ticket ?? -1;
      return pick([
        [commands.submit(text(), [], files()), AGENT],
        [commands.submit(text(), [], files()), AGENT],
        [commands.verdict({ ...run, ticket }, "approve", { earlier }), MODEL],
        [commands.verdict({ ...run, ticket }, pick(["approve", "request_changes"]), BLOCKER), MODEL],
        [{ type: "record_no_verdict", ticket, kind: "outage", cause: "Down.", tokens: 0 }, SYSTEM],
        [{ type: "yield_to_refusal", ticket }, SYSTEM],
        [commands.decide(run, pick(DecisionKind.options)), PERSON],
      ]);
    }

    try {
      for (let step = 0; step < 120; step++) {
        if (dice(40) === 0) project.conventions = `Rule ${dice(2)}`;
        if (runs.every(({ run }) => hasEnded(run)) || dice(8) === 0) {
          runs.push(new Scenario({ project, plan: text(), files: files(), cap: 1 + dice(4) }));
          referee(runs.at(-1), runs.at(-1).events);
          continue;
        }
        const given = pick(runs.slice(-4));
        const [[command, actor], known] = [moveIn(given), given.events.length];
        if (dice(2)) given.showAgent();
        const refusal = given.attempt(command, actor);
        referee(given, given.events.slice(known));
        const { approval } = given.run;
        if (command.type === "submit_plan" && !refusal && approval) {
          const approved = given.state.plan.revisions[approval.revision - 1];
          const handedOut = approved.digest === command.draft.digest;
          assert(!(handedOut && byPeople.has(words(approved))), "an approval outlived a person's refusal");
        }
        assert(given.run.rounds_spent <= given.run.max_review_rounds, "more rounds than the cap");
      }
      for (const { events, state } of runs) expect(replay(JSON.parse(JSON.stringify(events)))).toEqual(state);
    } catch (error) {
      throw new Error(`Seed ${seed}`, { cause: error });
    }
  }
  const wanted = [
    "repeated",
    "refusal_recalled",
    "review_again",
    "verdict_late",
    "plan_approved",
    "plan_repeated",
  ];
  expect(wanted.filter((name) => !met.has(name))).toEqual([]);
});
