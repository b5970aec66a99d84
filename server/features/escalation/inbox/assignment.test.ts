import { expect, test } from "vitest";
import { ProjectSettings } from "@/server/protocol/settings";
import { acknowledged, afterDeadline, assigned, snoozed } from "./assignment";

const person = (id, role) => ({ id, name: id, email: `${id}@example.com`, role });
const [ana, ben, cy] = [person("ana", "admin"), person("ben", "reviewer"), person("cy", "reviewer")];
const settings = ProjectSettings.parse({ escalation_chain: ["ana", "left", "vi", "ben"] });
const project = { id: "p", name: "P", settings, members: [ana, ben, cy, person("vi", "viewer")] };
const minute = (count: number) => new Date(count * 60_000);
const UNTAKEN = { acknowledged_at: null, acknowledged_by: null, snoozed_until: null };
const alarm = { alarm: true, owner_id: "ana", deadline: minute(30), step: 0, ...UNTAKEN };

/** Who is called at which minute, if nobody does anything more. */
function calls(start, count: number, within = project) {
  let item = { ...alarm, ...start };
  return Array.from({ length: count }, () => {
    const at = item.deadline;
    const { assignment, occasion } = afterDeadline(item, within, at);
    item = { ...item, ...assignment };
    return [at.getTime() / 60_000, occasion, item.owner_id];
  });
}

test("an alarm goes down the chain, past those who may not decide, and the last is reminded daily", () => {
  expect(calls(alarm, 4)).toEqual([
    [30, "passed_on", "ben"],
    [60, "reminder", "ben"],
    [1500, "reminder", "ben"],
    [2940, "reminder", "ben"],
  ]);
});

test("a deadline that another replica has moved calls nobody", () => {
  expect(afterDeadline(alarm, project, minute(29))).toEqual({ assignment: alarm, occasion: null });
});

test("acknowledging buys a day, after which the alarm starts again from that person", () => {
  expect(calls(acknowledged(alarm, cy, minute(0)).assignment, 2)).toEqual([
    [1440, "reminder", "cy"],
    [1470, "passed_on", "ana"],
  ]);
});

test("an alarm held by someone who has left goes to the chain", () => {
  const { assignment } = acknowledged(alarm, person("left", "admin"), minute(0));
  expect(calls(assignment, 1)).toEqual([[1440, "passed_on", "ana"]]);
});

test("a snoozed alarm comes back to its owner, and any other item comes back quietly", () => {
  const { assignment } = snoozed(alarm, 240, project, minute(0));
  expect(calls(assignment, 1)).toEqual([[240, "reminder", "ana"]]);
  expect(afterDeadline({ ...assignment, alarm: false }, project, minute(240))).toMatchObject({
    assignment: { snoozed_until: null },
    occasion: null,
  });
});

test("assigning calls the new owner, unless it is no alarm or they did it themselves", () => {
  expect(assigned(alarm, cy, ana, project, minute(5))).toEqual({
    assignment: { ...UNTAKEN, owner_id: "cy", deadline: minute(35), step: 1 },
    occasion: "assigned",
  });
  expect(assigned({ ...alarm, alarm: false }, cy, ana, project, minute(5)).occasion).toBeNull();
  expect(assigned(alarm, cy, cy, project, minute(5))).toEqual(acknowledged(alarm, cy, minute(5)));
});

test.each([
  ["outside", "cy", ["ana", "ben"], ["ana", "ben", "ben"]],
  ["first in", "ana", ["ana", "ben", "cy"], ["ben", "cy", "cy"]],
  ["in the middle of", "ben", ["ana", "ben", "cy"], ["ana", "cy", "cy"]],
  ["last in", "cy", ["ana", "ben", "cy"], ["ana", "ben", "ben"]],
  ["alone in", "ana", ["ana"], ["ana", "ana", "ana"]],
])("after a run's owner who is %s the chain, an alarm goes down all the rest", (_, id, chain, called) => {
  const within = { ...project, settings: { ...settings, escalation_chain: chain } };
  expect(calls({ owner_id: id, first_owner_id: id }, 3, within).map(([, , who]) => who)).toEqual(called);
});
