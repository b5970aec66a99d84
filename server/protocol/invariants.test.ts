import assert from "node:assert";
import { expect, test } from "vitest";
import { replay, type Scenario } from "@/test/scenario";
import { forwardCommand } from "@/test/walk";
import { FIRST_CHECKOUT_SEED, wholeWalk } from "@/test/whole-walk";
import type { Event } from "./events";
import { hasEnded } from "./run/state";
import type { State } from "./state";
import { hasPassed, isBelow, isLive, parentOf } from "./trace/state";
import { isObserved, workOf } from "./work/state";

const BUILDS = ["children_delegated", "action_taken", "replan_taken", "context_stored", "report_corrected"];

function checkStep(given: Scenario, before: State, events: Event[]) {
  const { run, traces } = given.state;
  if (run.scope !== "tasks") {
    if (run.phase === "build" && !hasEnded(run))
      assert(run.approval?.revision === run.revision, "builds unapproved");
    if (run.status === "completed") assert(run.approval?.revision === run.revision, "completed unapproved");
    if (events.some(({ type }) => BUILDS.includes(type)))
      assert(before.run.approval, "an agent built unapproved");
  }
  for (const event of events) {
    if (event.type === "plan_approved" && event.actor.kind !== "person") {
      assert(event.actor.kind === "model" && !before.run.person_required, "a model undid a person's refusal");
      assert(
        before.plan.revisions.at(-1).refused_in_version === null,
        "a refused revision got a second roll",
      );
    }
    if (event.type === "report_reviewed") {
      const { reviews } = traces.get(event.trace);
      assert(
        new Set(reviews.map(({ attempt }) => attempt)).size === reviews.length,
        "a report was reviewed twice",
      );
    }
  }
  assert(run.rounds_spent <= run.max_review_rounds, "more rounds than the cap");
  assert((run.status === "parked") === !!run.attention?.alarm, "parked without its alarm");

  for (const trace of traces.values()) {
    if (trace.status === "accepted") assert(hasPassed(trace), "accepted without a passed validation");
    if (isLive(trace) && trace.number > 0)
      assert(traces.get(parentOf(trace)).status === "running", "live under a closed parent");
    if (hasEnded(run)) assert(!isLive(trace) && !trace.attention, "something is pending in an ended run");
  }
  if (isObserved(run)) checkWork(given, before, events);
  if (!hasEnded(run)) assert(forwardCommand(given), "nobody has a move");
}

function checkWork(given: Scenario, before: State, events: Event[]) {
  const { run, settings } = given;
  const { attempts, checks, refused, repeats, base } = workOf(run);
  const last = attempts.at(-1);
  const earlier = workOf(before.run);
  assert(
    earlier.checks.every((command) => checks.includes(command)),
    "a check was dropped",
  );
  assert(!earlier.base || earlier.base === base, "the base moved");
  assert(repeats <= 2 + (run.extra.no_progress ?? 0) + personsMoves(given), "repeats have no bound");
  if (run.status === "completed") {
    const { outcome, by } = last.verdicts.at(-1);
    assert(outcome === "passed" && last.revision === run.revision, "completed without a pass on evidence");
    const needsPerson = last.failed_checks || last.unfinished || refused || settings.policy !== "model";
    assert(by.kind === "person" || (by.kind === "model" && !needsPerson), "signed without its person");
  }
  if (!events.some((event) => event.type === "validation_requested" && event.trace === 0)) return;
  assert(!last.failed_checks, "a model was asked about work that fails a check");
  const twins = attempts
    .slice(0, -1)
    .filter((one) => one.terms === last.terms && one.directions === last.directions);
  const standing = twins.map(({ verdicts }) => verdicts.at(-1));
  assert(
    !standing.some((verdict) => verdict?.outcome === "failed" && verdict.by.kind !== "system"),
    "failed work got a second roll",
  );
  const allowed = settings.max_root_validations + (run.extra.root_validations ?? 0);
  assert(given.trace(0).root_validations_spent < allowed + personsMoves(given), "attempts have no bound");
}

/** A person can set a parked run going again without raising the bound that it had reached, as by revoking its plan. */
const personsMoves = ({ events }: Scenario) =>
  events.filter(({ type, actor }) => type === "decision_made" && actor.kind === "person").length;

function checkCounts({ traces }: State) {
  for (const trace of traces.values()) {
    const counts = {};
    for (const other of [...traces.values()].filter((other) => isBelow(other, trace))) {
      const keys = [
        "total",
        other.status,
        other.owed && "owed",
        other.attention && "needs_person",
        other.attention && other.status === "awaiting_review" && "held",
      ].filter(Boolean);
      for (const key of keys) counts[key] = (counts[key] ?? 0) + 1;
    }
    expect(trace.below).toEqual(counts);
  }
}

test("random agents, models and people never break the rules, and every walk can be finished", () => {
  const met = new Set<string>();
  for (let seed = 0; seed < FIRST_CHECKOUT_SEED + 150; seed++) {
    const given = wholeWalk(seed, { step: checkStep, midway: checkCounts });
    expect(replay(JSON.parse(JSON.stringify(given.events))), `Seed ${seed}`).toEqual(given.state);
    for (const event of given.events) met.add(event.type).add(event.reason);
  }

  // A walk that never got anywhere would prove nothing.
  const hard = [
    "verdict_late",
    "validation_late",
    "traces_restored",
    "traces_abandoned",
    "replan_taken",
    "action_dropped",
    "claim_filed",
    "work_repeated",
    "check_waived",
    "work_signed",
    "item_waived",
    "signature_revoked",
    "sub_agent_resumed",
    "report_recorded",
  ];
  const reasons = [
    "round_cap",
    "no_progress",
    "budget",
    "daily_budget",
    "server_failed",
    "root_unfinished",
    "root_validation_cap",
    "revision_cap",
    "replan_cap",
    "failure_cap",
    "signature_needed",
  ];
  expect([...hard, ...reasons].filter((name) => !met.has(name))).toEqual([]);
});
