import { expect, test } from "vitest";
import { CHAIN_START, nextLink } from "@/server/engine/store/events";
import { EVENT_SCHEMAS } from "@/server/protocol/events";
import { FIRST_CHECKOUT_SEED, wholeWalk } from "@/test/whole-walk";
import { ImportCheck } from "./check-import";

test("every event that the rules can write is taken from a file, and replays to the same state", () => {
  const met = new Set<string>();
  for (let seed = FIRST_CHECKOUT_SEED - 90; seed < FIRST_CHECKOUT_SEED + 90; seed++) {
    const given = wholeWalk(seed);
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
  expect(met.size).toBeGreaterThan(EVENT_SCHEMAS.size * 0.75);
});
