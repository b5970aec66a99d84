import assert from "node:assert";
import { expect, test } from "vitest";
import { SYSTEM } from "@/server/protocol/actor";
import { roleInRun, roleOnTrace } from "@/server/protocol/run/builtin";
import { hasEnded, isClarifying } from "@/server/protocol/run/state";
import { type Dice, seededDice } from "@/test/dice";
import { AGENT, commands, MODEL, PERSON, replay, Scenario } from "@/test/scenario";
import { forwardCommand, randomCommand, type SentCommand } from "@/test/walk";
import { agentJobs } from "./agent-jobs";

function agentsCommand({ run }: Scenario, dice: Dice): SentCommand {
  const role = (dice(4) && roleInRun(run)) || ["clarifier", "planner", "builder"][dice(3)];
  const kind = ["outage", "outage", "daily_budget", "server_failed"][dice(4)];
  const choices: [object, SentCommand["actor"]][] = [
    [{ type: "ask_questions", questions: [{ text: "Why?", options: [] }] }, AGENT],
    [{ type: "answer_questions", round: 1 + dice(2), answers: [null] }, dice(5) ? PERSON : AGENT],
    [{ type: "propose_anchor", anchor: dice(3) ? "proposal" : null }, AGENT],
    [{ type: "confirm_anchor", anchor: "anchor" }, dice(2) ? PERSON : AGENT],
    [{ type: "record_agent_outage", role, kind, cause: "Down.", tokens: dice(2) * 10 }, SYSTEM],
    [{ type: "record_agent_step", role, model: "test", tokens: 20, recovered: dice(3) > 0 }, MODEL],
    [{ type: "check_budget" }, SYSTEM],
  ];
  const [command, actor] = choices[dice(choices.length)];
  return { command, actor };
}

function onwards(given: Scenario): SentCommand | undefined {
  const { run } = given;
  if (!isClarifying(run)) return forwardCommand(given);
  if (run.parked) return { command: commands.decide(run, "resume"), actor: PERSON };
  return run.attention
    ? { command: { type: "confirm_anchor", anchor: "anchor" }, actor: PERSON }
    : { command: { type: "propose_anchor", anchor: null }, actor: AGENT };
}

test("whatever happens, an agent whose turn it is has been woken, and only a person sets the anchor", () => {
  const met = new Set<string>();
  for (let seed = 0; seed < 200; seed++) {
    const dice = seededDice(seed);
    const builtin = ["all", "all", "all", "planning", undefined][seed % 5];
    const given = new Scenario({
      scope: "full",
      run: { builtin, anchor: null, request: "request" },
      settings: {
        token_budget: dice(4) ? 1e6 : 300,
        max_child_revisions: 1,
        person_review_depth: dice(4) ? 0 : 1,
      },
    });
    const asked = { runs: [given.run], traces: [] };
    const numbers = () => [0, ...given.state.traces.keys()];
    const hasTurn = (number: number) => roleOnTrace(given.state, number) !== null;
    // An agent that is awake goes on from step to step, and rests as soon as it has no turn.
    let awake = new Set(builtin ? [0] : []);

    const play = ({ command, actor }: SentCommand) => {
      const [before, known] = [given.state, given.events.length];
      const refusal = given.attempt(command, actor);
      const jobs = agentJobs(before, { state: given.state });
      assert(builtin || jobs.length === 0, "a run that did not ask has a job");
      const woken = jobs.flatMap(({ data }) => data.trace ?? numbers());
      awake = new Set([...awake, ...woken].filter(hasTurn));
      assert(
        numbers()
          .filter(hasTurn)
          .every((number) => awake.has(number)),
        "an agent sleeps through its turn",
      );

      const { run } = given;
      assert((run.status === "parked") === !!run.attention?.alarm, "parked without its alarm");
      assert((run.clarification?.rounds.length ?? 0) <= 2, "a third round of questions");
      assert(run.anchor !== null || run.revision === 0, "a plan without an anchor");
      if (run.anchor !== before.run.anchor)
        assert(!before.run.anchor && actor === PERSON, "the anchor moved");
      for (const event of given.events.slice(known)) met.add(event.type).add(event.reason);
      return refusal;
    };

    try {
      for (let step = 0; step < 200 && !hasEnded(given.run); step++)
        play(
          dice(isClarifying(given.run) ? 3 : 10) < 2
            ? agentsCommand(given, dice)
            : randomCommand(given, dice, asked),
        );
      for (let step = 0; !hasEnded(given.run); step++) {
        assert(step < 500, "the walk does not end");
        const refusal = play(onwards(given));
        assert(!refusal || refusal.message.includes("alarmed"), `refused: ${refusal?.message}`);
      }
      expect(replay(JSON.parse(JSON.stringify(given.events)))).toEqual(given.state);
    } catch (error) {
      throw new Error(`Seed ${seed}, after ${given.events.slice(-8).map(({ type }) => type)}`, {
        cause: error,
      });
    }
  }
  const wanted = [
    "questions_answered",
    "anchor_proposed",
    "planner_unavailable",
    "budget",
    "daily_budget",
    "server_failed",
    "traces_restored",
    "replan_taken",
  ];
  expect(wanted.filter((name) => !met.has(name))).toEqual([]);
});
