import assert from "node:assert";
import type { Event } from "@/server/protocol/events";
import { hasEnded } from "@/server/protocol/run/state";
import type { State } from "@/server/protocol/state";
import { seededDice } from "./dice";
import { CHECKOUT } from "./sample-evidence";
import { PERSON, RUN_ID, Scenario } from "./scenario";
import { forwardCommand, randomCommand, randomSubAgentCommand, randomWorkCommand } from "./walk";

/** From this seed on, most runs work in a checkout. */
export const FIRST_CHECKOUT_SEED = 600;

type Watcher = {
  step?(given: Scenario, before: State, events: Event[]): void;
  /** Called between the random commands and those that bring the run to its end. */
  midway?(state: State): void;
};

/** One run under random settings and commands, which is then led to its end. */
export function wholeWalk(seed: number, watcher: Watcher = {}): Scenario {
  // Some of these get their base later, as from `countersign work`.
  const inCheckout = seed >= FIRST_CHECKOUT_SEED && seed % 6 > 0;
  const dice = seededDice(seed);
  const given = new Scenario({
    scope: ["plan", "tasks", "tasks", "full", "full", "full"][seed % 6],
    run: { project_id: RUN_ID, ...(inCheckout && seed % 5 > 0 && { checkout: CHECKOUT }) },
    hashed: true,
    reviewers: dice(6) ? undefined : [],
    settings: {
      policy: ["model", "model", "model_then_person", "person"][dice(4)],
      max_child_revisions: 1,
      max_replans: 2,
      max_failed_children: 2,
      max_root_validations: 1 + dice(2),
      max_depth: 4,
      person_review_depth: dice(3) ? 0 : 1,
      token_budget: dice(4) ? 1e6 : 700,
    },
  });
  const asked = { runs: [given.run], traces: [] };
  const play = ({ command, actor }) => {
    const [before, known] = [given.state, given.events.length];
    if (dice(2)) given.showAgent();
    const refusal = given.attempt(command, actor);
    watcher.step?.(given, before, given.events.slice(known));
    asked.runs.push(given.run);
    asked.traces.push(...[...given.state.traces.values()].filter(({ ticket }) => ticket));
    return refusal;
  };

  try {
    for (let step = 0; step < 250 && (!hasEnded(given.run) || step < 40); step++) {
      const make = (inCheckout && [randomWorkCommand, randomSubAgentCommand][dice(4)]) || randomCommand;
      const sent = make(given, dice, asked);
      // No job can ask for a verdict on no plan at all.
      if (sent.command.revision !== 0 || sent.command.type !== "record_verdict") play(sent);
    }
    watcher.midway?.(given.state);
    let revokes = inCheckout && dice(2) === 0;
    for (let step = 0; !hasEnded(given.run) || revokes; step++) {
      assert(step < 500, "the walk does not end");
      if (hasEnded(given.run)) {
        play({ command: given.revocationCommand(), actor: PERSON });
        revokes = false;
        continue;
      }
      const refusal = play(forwardCommand(given));
      assert(
        !refusal || refusal.message.includes("alarmed"),
        `a forward move was refused: ${refusal?.message}`,
      );
    }
    return given;
  } catch (error) {
    throw new Error(`Seed ${seed}, after ${given.events.slice(-8).map(({ type }) => type)}`, {
      cause: error,
    });
  }
}
