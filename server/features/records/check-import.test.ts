import { expect, test } from "vitest";
import { CHAIN_START, nextLink } from "@/server/engine/store/events";
import { EVENT_SCHEMAS } from "@/server/protocol/events";
import { hasEnded } from "@/server/protocol/run/state";
import { seededDice } from "@/test/dice";
import { RUN_ID, Scenario } from "@/test/scenario";
import { randomCommand } from "@/test/walk";
import { ImportCheck } from "./check-import";

test("every event that the rules can write is taken from a file, and replays to the same state", () => {
  const met = new Set<string>();
  for (let seed = 0; seed < 60; seed++) {
    const dice = seededDice(seed);
    const given = new Scenario({ scope: ["plan", "tasks", "full"][seed % 3], run: { project_id: RUN_ID } });
    for (let step = 0; step < 200 && !hasEnded(given.run); step++) {
      const { command, actor } = randomCommand(given, dice, { runs: [given.run], traces: [] });
      // The walk also plays verdicts on no plan at all, which no job can ask for.
      if (command.revision !== 0 || command.type !== "record_verdict") given.attempt(command, actor);
    }
    const check = new ImportCheck();
    let hash = CHAIN_START;
    for (const event of given.events) {
      const data = JSON.stringify(event);
      hash = nextLink(hash, data);
      check.event(JSON.parse(data), hash.toString("hex"));
      met.add(event.type);
    }
    expect(check.state).toEqual(given.state);
  }
  expect(met.size).toBeGreaterThan(EVENT_SCHEMAS.size * 0.6);
});
