import { expect, test } from "vitest";
import { hasEnded } from "@/server/protocol/run/state";
import { CHAIN_START, nextLink } from "@/server/store/chain";
import { RUN_ID, Scenario } from "@/test/scenario";
import { randomMove, seededDice } from "@/test/walk";
import { EVENT_SCHEMAS } from "./event-schema";
import { Vetting } from "./vet-run";

test("every event that the rules can write is taken from a file, and replays to the same state", () => {
  const met = new Set<string>();
  for (let seed = 0; seed < 60; seed++) {
    const dice = seededDice(seed);
    const given = new Scenario({ scope: ["plan", "tasks", "full"][seed % 3], run: { project_id: RUN_ID } });
    for (let step = 0; step < 200 && !hasEnded(given.run); step++) {
      const { command, actor } = randomMove(given, dice, { runs: [given.run], traces: [] });
      // The walk also plays verdicts on no plan at all, which no job can ask for.
      if (command.revision !== 0 || command.type !== "record_verdict") given.attempt(command, actor);
    }
    const vetting = new Vetting();
    let hash = CHAIN_START;
    for (const event of given.events) {
      const data = JSON.stringify(event);
      hash = nextLink(hash, data);
      vetting.event(JSON.parse(data), hash.toString("hex"));
      met.add(event.type);
    }
    expect(vetting.state).toEqual(given.state);
  }
  expect(met.size).toBeGreaterThan(EVENT_SCHEMAS.size * 0.6);
});
