/** Small, valid protocol objects for tests. */

export const ANCHOR = { objective: "Make the import fast", completion_criteria: ["It ends within a minute"] };

export function brief(objective = "Find the slow step", fields: object = {}) {
  return {
    objective,
    reason: "The nightly job overruns",
    completion_criteria: ["The slow step is named"],
    expected_outputs: ["A timing table"],
    ...fields,
  };
}

export function report(outcome = "satisfied", fields: object = {}) {
  return {
    summary: "The index build takes most of the time.",
    outcome,
    validation: { hard_passed: outcome === "satisfied" },
    next_step_suggestion: { direction: "ASCEND", reason: "Nothing is left" },
    ...fields,
  };
}

export const SUGGESTS_TASK = {
  next_step_suggestion: {
    direction: "REFINE",
    reason: "There is more",
    suggested_next_task: brief("Look closer"),
  },
};
