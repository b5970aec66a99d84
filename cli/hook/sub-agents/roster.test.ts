import { expect, test } from "vitest";
import { MOMENTS } from "@/cli/hook/moments";
import { seededDice } from "@/test/dice";
import { subAgentEvents, toolEvent } from "@/test/sub-agent-events";
import { filesOf } from "./files-of";
import { readRoster } from "./roster";
import { isAtWork } from "./sub-agent";

function rosterOf(agent, events: object[]) {
  const sightings = events.map((event) =>
    event.step ? event : MOMENTS[agent]({ session_id: "main", cwd: "/shop", ...event }).sighting,
  );
  return readRoster(sightings.map((sighting, index) => ({ ...sighting, at: 0, id: String(index) })));
}
const make = (agent, prompt: string, options = {}) => subAgentEvents(agent, "main", prompt, options);

test.each(["claude", "codex"])(
  "%s's events make the same tree in any order, and however often each comes",
  (agent) => {
    const outer = make(agent, "Outer", { paired: false });
    const others = [make(agent, "Inner", { by: outer.id }), make(agent, "Beside")];
    const events = [outer, ...others].flatMap((one) => [
      one.launch,
      one.start,
      one.stop(),
      one.comeBack("async_launched"),
    ]);
    for (let seed = 0; seed < 200; seed++) {
      const dice = seededDice(seed);
      const mixed = events
        .flatMap((event) => Array(1 + dice(2)).fill(event))
        .map((event) => [dice(1000), event]);
      const { all } = rosterOf(
        agent,
        mixed.sort((left, right) => left[0] - right[0]).map(([, event]) => event),
      );
      const tree = all.map(
        ({ launch, parent, end }) => `${parent?.launch.prompt} > ${launch.prompt}: ${end.message}`,
      );
      expect(tree.sort()).toEqual([
        "Outer > Inner: Done.",
        "undefined > Beside: Done.",
        "undefined > Outer: Done.",
      ]);
    }
  },
);

test("Codex's encrypted brief is not taken for one, and a late start is not waited for", () => {
  const one = make("codex", `gAAAAA${"Bx9_".repeat(30)}==`);
  const [found] = rosterOf("codex", [one.launch, one.stop(), { step: "let_go", key: one.id }, one.start]).all;
  expect([found.launch.prompt, isAtWork(found, 0)]).toEqual([undefined, false]);
});

test("Gemini CLI's stop, which has no id, belongs to a sub-agent only where no other is waited for", () => {
  const [first, second] = [make("gemini", "First"), make("gemini", "Second")];
  const ends = (...events) => rosterOf("gemini", events).all.map(({ end }) => end?.message);
  expect(ends(first.launch, second.launch, first.stop("Mine."))).toEqual([undefined, undefined]);
  expect(ends(first.launch, second.launch, second.comeBack(), first.stop("Mine."))).toEqual([
    "Mine.",
    "Done.",
  ]);
  expect(ends(first.launch, { step: "prompt" }, second.launch, second.stop("Mine."))).toEqual([
    null,
    "Mine.",
  ]);
});

test.each([
  ["its edits are its own", (one) => [one.edit("a.js")], { own: ["/shop/a.js"], ownsRest: false }],
  ["so are those of one below it", (_, inner) => [inner.edit("b.js")], { own: ["/shop/b.js"] }],
  [
    "and whatever its command wrote",
    (one) => [one.edit(), toolEvent("claude", "c.js")],
    { others: ["/shop/c.js"], ownsRest: true },
  ],
  ["unless the main agent ran one too", (one) => [one.edit(), toolEvent("claude")], { ownsRest: false }],
])("of the changed files, %s", (_, uses, expected) => {
  const one = make("claude", "Outer");
  const inner = make("claude", "Inner", { by: one.id });
  const started = [one, inner].flatMap((each) => [each.launch, each.comeBack("async_launched")]);
  const roster = rosterOf("claude", [
    toolEvent("claude"),
    ...started,
    { step: "based", key: one.id, base: { tree: "t" } },
    ...uses(one, inner),
  ]);
  expect(filesOf(roster.all[0], roster)).toMatchObject(expected);
});

test("a command that another sub-agent started earlier may still be writing", () => {
  const [first, second] = [make("claude", "First"), make("claude", "Second")];
  const roster = rosterOf("claude", [
    first.launch,
    first.comeBack("async_launched"),
    first.edit(),
    second.launch,
    second.stop(),
    { step: "based", key: second.id, base: { tree: "t" } },
    second.edit(),
  ]);
  expect(filesOf(roster.all[1], roster).ownsRest).toBe(false);
});

test("one that has long been silent is not waited for", () => {
  const one = make("codex", "Write it.");
  const [found] = rosterOf("codex", [one.launch, one.start]).all;
  expect([isAtWork(found, 60_000), isAtWork(found, 3_600_000)]).toEqual([true, false]);
});
