import { describe, expect, test } from "vitest";
import { readEnv } from "@/server/env";
import { SYSTEM } from "@/server/protocol/actor";
import { startsVersion } from "@/server/protocol/events";
import { AGENT, commands, MODEL, PERSON, Scenario } from "@/test/scenario";
import rounds from "@/test/vectors/review_rounds.json";
import caps from "@/test/vectors/round_cap.json";
import { allowedDecisions } from "./allowed-decisions";
import { CreateRunInput, inheritance } from "./create-run";
import { DecisionKind } from "./records";
import { waitingOn } from "./state";

const finding = (severity: string, title = "A flaw") => ({ severity, title, detail: title, quote: "" });
const HOUR = 3_600_000;

function parkedAtCap(setup = {}) {
  const given = new Scenario({ cap: 1, ...setup });
  given.verdict("request_changes", { findings: [finding("blocker")] });
  return given;
}

test.each(rounds)("review rounds: $name", ({ max_rounds, verdicts, rounds }) => {
  const given = new Scenario({ scope: "full", cap: max_rounds });
  const seen = [];
  for (const verdict of verdicts) {
    if (given.run.phase !== "plan") break;
    given.submit();
    given.verdict(verdict);
    const { round_index, outcome } = given.state.plan.rounds.at(-1);
    const { status, phase } = given.run;
    const route = status === "parked" && phase === "review" ? "parked" : phase;
    seen.push({ round_index, verdict, outcome, phase: route, status, route });
  }
  expect(seen).toEqual(rounds);
});

describe("the cap", () => {
  test.each(caps)("$name", ({ task_setting, env, cap, error }) => {
    const resolve = () => {
      const settings = readEnv({
        COUNTERSIGN_DATA: "/nonexistent",
        AGENT_TEAM_MAX_REVIEW_ROUNDS: env ?? undefined,
      });
      const input = CreateRunInput.parse({ scope: "plan", max_review_rounds: task_setting });
      return new Scenario({
        cap: input.max_review_rounds,
        default_cap: settings.AGENT_TEAM_MAX_REVIEW_ROUNDS,
      }).run;
    };
    if (error) expect(resolve).toThrow(/whole number from 1 to 20/);
    else expect(resolve().max_review_rounds).toBe(cap);
  });

  test("the project's beats the server's, and an agent may go below it but not above", () => {
    const settings = { max_review_rounds: 5 };
    expect(new Scenario({ settings, default_cap: 9 }).run.max_review_rounds).toBe(5);
    expect(new Scenario({ settings, cap: 2 }).run.max_review_rounds).toBe(2);
    expect(() => new Scenario({ settings, cap: 6 })).toThrow(/at most 5 rounds/);
  });

  test("a plan changed after an approval on the last round goes to a person, not to the model", () => {
    const given = new Scenario({ cap: 1, settings: { policy: "model_then_person" } });
    given.verdict("approve");
    given.submit();
    expect(given.run).toMatchObject({ ticket: null, attention: { reason: "rounds_spent" } });
  });
});

describe("no second roll of the dice", () => {
  test("a refused revision starts no review, and counts as a repeat only once the refusal was shown", () => {
    const given = new Scenario();
    given.verdict("request_changes");
    expect(given.submit("Plan 1").events).toEqual([]);
    given.showAgent();
    given.submit("Plan 1");
    expect(given.run).toMatchObject({ status: "active", revision: 1, ticket: null });
    given.submit("Plan 1");
    expect(given.run.parked.reason).toBe("no_progress");
  });

  test("an older refused revision does not supersede the one under review", () => {
    const given = new Scenario();
    given.verdict("request_changes");
    given.submit();
    const { ticket } = given.run;
    given.submit("Plan 1");
    expect(given.run).toMatchObject({ revision: 2, ticket });
  });

  test("the third supersession parks the run and keeps the revision; earlier verdicts are late", () => {
    const given = new Scenario();
    const first = given.run;
    given.submit();
    given.submit();
    given.send(commands.verdict(first, "approve"), MODEL);
    expect(given.run).toMatchObject({ status: "active", approval: null, rounds_spent: 0 });
    given.submit();
    expect(given.run).toMatchObject({ revision: 4, ticket: null, parked: { reason: "no_progress" } });
    given.decide("resume");
    expect(given.run).toMatchObject({ status: "active", phase: "plan" });
  });

  test("resuming after passing a capped run on does not review the refused revision again", () => {
    const given = parkedAtCap();
    given.decide("escalate");
    given.decide("resume", { extra: 2 });
    expect(given.run).toMatchObject({ phase: "plan", ticket: null, max_review_rounds: 3 });
  });

  test("a parked run refuses a new plan and answers the current one", () => {
    const given = parkedAtCap();
    expect(given.submit("Plan 1").events).toEqual([]);
    expect(() => given.submit()).toThrow(/parked/);
  });
});

describe("the ledger", () => {
  function secondRound(first: object) {
    const given = new Scenario();
    given.verdict("request_changes", first);
    given.submit();
    return given;
  }

  test.each([
    ["unmentioned", []],
    ["still open", [{ id: "F1", status: "open", note: "" }]],
    [
      "called both",
      [
        { id: "F1", status: "resolved", note: "" },
        { id: "F1", status: "open", note: "" },
      ],
    ],
  ])("an approval beside a blocker that is %s requests changes", (_, earlier) => {
    const given = secondRound({ findings: [finding("blocker")] });
    given.verdict("approve", { earlier });
    expect(given.state.plan.rounds[1].verdict).toBe("request_changes");
    expect(given.findings[0].status).toBe("open");
  });

  test("ids last for the run, and a resolved blocker lets an approval stand beside an open minor finding", () => {
    const given = secondRound({ findings: [finding("blocker"), finding("minor")] });
    given.verdict("approve", {
      earlier: [{ id: "f1", status: "resolved", note: "" }],
      findings: [finding("minor")],
    });
    expect(given.findings.map(({ id, status }) => [id, status])).toEqual([
      ["F1", "resolved"],
      ["F2", "open"],
      ["F3", "open"],
    ]);
    expect(given.run.status).toBe("completed");
  });

  test("a later approval resolves a free-text refusal", () => {
    const given = secondRound({ findings: [finding("major")], form: "free_text" });
    given.verdict("approve", { form: "free_text" });
    expect(given.findings[0].status).toBe("resolved");
  });

  test("a blocker waived while the model thinks no longer blocks", () => {
    const given = secondRound({ findings: [finding("blocker")] });
    given.send({ type: "waive_finding", finding_id: "F1", reason: "Accepted." }, PERSON);
    given.verdict("approve", { earlier: [{ id: "F1", status: "open", note: "" }] });
    expect([given.run.status, given.findings[0].status]).toEqual(["completed", "waived"]);
  });

  test("a rebuttal must name a finding", () => {
    expect(() => secondRound({}).submit("Plan 3", [{ id: "F9", text: "No." }])).toThrow(/no finding F9/);
  });
});

describe("people", () => {
  test.each([
    [{ settings: { policy: "person" } }, "person_policy"],
    [{ reviewers: [] }, "no_reviewer"],
    [{ reviewers: [{ name: "claude", family: "anthropic" }] }, "same_family"],
  ])("with %j the plan waits for a person", (setup, reason) => {
    expect(new Scenario(setup).run).toMatchObject({
      status: "active",
      ticket: null,
      attention: { reason, alarm: false },
    });
  });

  test("a model cannot undo a person's refusal", () => {
    const given = new Scenario();
    given.decide("request_changes", { comments: [{ text: "Too risky.", quote: "Plan" }] });
    expect(given.findings).toMatchObject([{ severity: "blocker" }, { severity: "blocker", quote: "Plan" }]);
    given.submit();
    given.verdict("approve", { form: "free_text" });
    expect(given.run).toMatchObject({ approval: null, attention: { reason: "confirm_approval" } });
    given.decide("approve", { reason: null });
    expect(given.run.status).toBe("completed");
  });

  test("an approval that overrules needs a reason, and waives what is open", () => {
    const given = parkedAtCap();
    expect(() => given.decide("approve", { reason: null })).toThrow(/needs a reason/);
    given.decide("approve", { plan: "Better" });
    expect(given.run.approval).toEqual({ revision: 2, by: PERSON });
    expect(given.findings[0].status).toBe("waived");
  });

  test("requesting changes at the cap grants a round", () => {
    const given = parkedAtCap();
    given.decide("request_changes");
    expect(given.run).toMatchObject({
      status: "active",
      phase: "plan",
      max_review_rounds: 2,
      attention: null,
    });
  });

  test("a completed plan run takes only a revocation", () => {
    const given = new Scenario();
    given.verdict("approve");
    expect(
      allowedDecisions(given.state, { actor: PERSON, settings: given.settings }).map(({ label }) => label),
    ).toEqual(["Revoke approval"]);
    given.decide("request_changes");
    expect(given.run).toMatchObject({ status: "active", phase: "plan", approval: null });
    expect(given.submit("Plan 1").state.run.ticket).toBeNull();
  });

  test.each(DecisionKind.options)("no agent may %s, and no stale reader", (decision) => {
    const given = parkedAtCap();
    expect(given.attempt(commands.decide(given.run, decision), AGENT).code).toBe("forbidden");
    const stale = commands.decide({ revision: 1, version: given.run.version - 1 }, decision, {
      last_change: given.events.findLast(startsVersion),
    });
    expect(given.attempt(stale, PERSON)).toMatchObject({
      code: "stale",
      message: expect.stringContaining(MODEL.name),
    });
  });

  test("a disputed run resumes where it was", () => {
    const given = new Scenario();
    given.send({ type: "dispute", reason: "The reviewer is wrong." });
    expect(waitingOn(given.run)).toBe("person");
    given.decide("resume");
    expect([given.run.phase, waitingOn(given.run)]).toEqual(["review", "model"]);
  });
});

describe("outages and budget", () => {
  test("an outage parks once, and the reviewer's recovery moves the run", () => {
    const given = new Scenario();
    given.outage();
    expect(given.outage().events).toEqual([]);
    expect(given.run).toMatchObject({ rounds_spent: 0, parked: { reason: "reviewer_unavailable" } });
    given.verdict("request_changes");
    expect(given.run).toMatchObject({ status: "active", phase: "plan", attention: null });
  });

  test("once a person has taken over, the recovery is late", () => {
    const given = new Scenario();
    const asked = given.run;
    given.outage();
    given.decide("escalate");
    given.send(commands.verdict(asked, "approve"), MODEL);
    expect(given.run).toMatchObject({ status: "parked", approval: null });
  });

  test("a plan too long for every model goes to a person", () => {
    expect(new Scenario().outage({ kind: "too_long" }).state.run).toMatchObject({
      status: "active",
      attention: { reason: "too_long" },
    });
  });

  test("a spent budget parks the run before the next model call, and resuming raises it", () => {
    const given = new Scenario({ settings: { token_budget: 100 } });
    given.verdict("request_changes");
    given.submit();
    expect(given.run).toMatchObject({ ticket: null, parked: { reason: "budget" } });
    given.decide("resume");
    expect(waitingOn(given.run)).toBe("model");
  });
});

describe("silence", () => {
  function quietFor(given: Scenario, hours: number, heard_at = null) {
    given.now += hours * HOUR;
    return given.send({ type: "check_silence", heard_at }, SYSTEM).state.run;
  }

  test("an hour stalls, four alarm, and a heartbeat clears it", () => {
    const given = new Scenario({ scope: "tasks" });
    expect(quietFor(given, 0.9).stall).toBeNull();
    expect(quietFor(given, 0.1)).toMatchObject({ status: "active", stall: { alarm: false } });
    expect(quietFor(given, 3).stall.alarm).toBe(true);
    expect(given.send({ type: "heartbeat", trace: 0 }).state.run.stall).toBeNull();
    expect(quietFor(given, 2, new Date(given.now + 1.5 * HOUR).toISOString()).stall).toBeNull();
  });

  test("a plan run never stalls, and stops quietly after a week only if it is the agent's turn", () => {
    expect(quietFor(parkedAtCap(), 1000).status).toBe("parked");
    const given = new Scenario();
    given.verdict("request_changes");
    expect(quietFor(given, 167)).toMatchObject({ status: "active", stall: null });
    expect(quietFor(given, 1)).toMatchObject({ status: "stopped", attention: null });
    expect(inheritance(given.state)).toMatchObject({
      generation: 1,
      person_required: true,
    });
  });
});
