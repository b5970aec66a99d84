import { expect, test } from "vitest";
import { SYSTEM } from "@/server/protocol/actor";
import { AGENT, commands, MODEL, PERSON, Scenario } from "@/test/scenario";
import { waitingOn } from "./state";

const fromRequest = (builtin?: string) =>
  new Scenario({ scope: "full", run: { anchor: null, request: "request", builtin } });
const ask = { type: "ask_questions", questions: [{ text: "For whom?", options: [] }] };
const answer = (round: number, answers: unknown[] = ["Us"]) => ({ type: "answer_questions", round, answers });
const propose = { type: "propose_anchor", anchor: "proposal" };
const confirm = { type: "confirm_anchor", anchor: "edited" };
const outage = (role: string) => ({ type: "record_agent_outage", role, cause: "HTTP 503", tokens: 0 });
const step = (recovered: boolean) => ({
  type: "record_agent_step",
  role: "clarifier",
  model: "m",
  tokens: 5,
  recovered,
});

test("a request waits for a person, unless the run has a clarifier", () => {
  expect(fromRequest().run.attention?.reason).toBe("anchor_needed");
  expect(waitingOn(fromRequest("all").run)).toBe("agent");
});

test("there are two rounds of questions, each answered once and by a person", () => {
  const given = fromRequest();
  for (const round of [1, 2]) {
    given.send(ask, AGENT);
    expect(given.run).toMatchObject({ phase: "clarify", attention: { reason: "questions_asked" } });
    expect(given.attempt(ask, AGENT)?.code).toBe("not_allowed");
    expect(given.attempt(propose, AGENT)?.code).toBe("not_allowed");
    expect(given.attempt(answer(round), AGENT)?.code).toBe("forbidden");
    expect(given.attempt(answer(round, []), PERSON)?.code).toBe("bad_input");
    given.send(answer(round), PERSON);
    expect(given.attempt(answer(round), PERSON)?.code).toBe("stale");
    expect(waitingOn(given.run)).toBe("agent");
  }
  expect(given.attempt(ask, AGENT)?.message).toContain("Propose an anchor");
});

test("a proposal is made once, and sets nothing until a person confirms it", () => {
  const given = fromRequest("all");
  given.send(propose, AGENT);
  expect(given.run).toMatchObject({ anchor: null, attention: { reason: "anchor_proposed" } });
  expect(given.attempt(propose, AGENT)?.code).toBe("not_allowed");
  expect(given.attempt(commands.submit("A plan"), AGENT)?.code).toBe("not_allowed");
  expect(given.attempt(confirm, AGENT)?.code).toBe("forbidden");
  given.send(confirm, PERSON);
  expect(given.run).toMatchObject({ anchor: "edited", phase: "plan", attention: null });
  expect(given.attempt(confirm, PERSON)?.code).toBe("not_allowed");
});

test("open questions come back after an escalation", () => {
  const given = fromRequest("all");
  given.send(ask, AGENT);
  given.send(commands.decide(given.run, "escalate"), PERSON);
  given.send(commands.decide(given.run, "resume"), PERSON);
  expect(given.run.attention?.reason).toBe("questions_asked");
});

test("an outage ends only with a reply that was asked for during it, and never undoes a person's parking", () => {
  const given = fromRequest("all");
  given.send(outage("planner"), SYSTEM);
  expect(given.run.status).toBe("active");
  given.send(outage("clarifier"), SYSTEM);
  given.send(step(false), MODEL);
  expect(given.run).toMatchObject({
    parked: { reason: "planner_unavailable" },
    attention: { detail: "HTTP 503" },
  });
  given.send(step(true), MODEL);
  expect(given.run).toMatchObject({ status: "active", tokens_spent: 10 });

  given.send(outage("clarifier"), SYSTEM);
  given.send(commands.decide(given.run, "escalate"), PERSON);
  given.send(step(true), MODEL);
  expect(given.run.parked?.reason).toBe("escalated");
});
