import { describe, expect, test } from "vitest";
import { PERSON, Scenario } from "@/test/scenario";
import { firstHolder } from "./first-holder";

describe("a new item", () => {
  function holder(reason: string, settings = {}, { role = "reviewer", to = null } = {}) {
    const given = new Scenario({
      run: { owner: PERSON },
      settings: { allow_own_signature: false, escalation_chain: [PERSON.id, "other"], ...settings },
    });
    const members = [
      { id: "lead", role: "admin" },
      { id: "other", role: "reviewer" },
      { id: PERSON.id, role },
    ];
    return Object.values(firstHolder(given.run, { reason, to }, { settings: given.settings, members }));
  }

  test("goes to the run's owner, unless it was escalated or they may no longer decide", () => {
    expect(holder("round_cap", { escalation_chain: [] })).toEqual([PERSON.id, PERSON.id]);
    expect(holder("escalated", {}, { to: "lead" })).toEqual(["lead", null]);
    expect(holder("round_cap", {}, { role: "viewer" })).toEqual(["other", null]);
  });

  test("stays with the chain for an outage", () => {
    expect(holder("reviewer_unavailable", { escalation_chain: [] })).toEqual(["lead", null]);
  });

  test("that needs a signature goes to the first who may give it, or else to everyone", () => {
    expect(holder("signature_needed", { allow_own_signature: true })).toEqual([PERSON.id, PERSON.id]);
    expect(holder("signature_needed")).toEqual(["other", null]);
    expect(holder("signature_needed", { escalation_chain: [PERSON.id] })).toEqual([null, null]);
  });
});
