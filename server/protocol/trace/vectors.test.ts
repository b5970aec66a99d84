import { expect, test } from "vitest";
import { protocolState } from "@/server/features/traces/read-history";
import { issuesOf, RootTaskAnchor } from "@/server/protocol/fields";
import { RUN_ID, Scenario } from "@/test/scenario";
import briefTexts from "@/test/vectors/brief_text.json";
import briefVersions from "@/test/vectors/brief_versions.json";
import frameworkReports from "@/test/vectors/framework_reports.json";
import initialStates from "@/test/vectors/initial_state.json";
import pendingReplans from "@/test/vectors/pending_replans.json";
import schemas from "@/test/vectors/schemas.json";
import { briefText } from "./brief-text";
import { frameworkReport } from "./framework-report";
import * as objects from "./objects";
import { stillWaiting } from "./review";
import { withBrief } from "./state";

const { TaskBrief } = objects;

test.each(schemas)("schema $name", ({ model, input, valid, normalized, error_path }) => {
  const parsed = { ...objects, RootTaskAnchor }[model].safeParse(input);
  if (valid) expect(parsed.data).toEqual(normalized);
  else expect(issuesOf(parsed.error).map(({ path }) => path)).toEqual([error_path]);
});

test.each(briefTexts)("brief text $name", ({ brief, available_context_refs, text }) => {
  expect(briefText(TaskBrief.parse(brief), available_context_refs ?? [])).toBe(text);
});

test.each(frameworkReports)("framework report $name", ({ kind, child_trace_id, reason, report }) => {
  expect(frameworkReport(kind, child_trace_id, reason)).toEqual(report);
});

/** A new trace, and the way to replace its brief and read its protocol state. */
function newTask(brief: unknown) {
  const given = new Scenario({ scope: "tasks" });
  let trace = given.trace(0);
  const replace = (input: unknown, sequence: number) => {
    trace = withBrief(trace, { body: given.keep(TaskBrief.parse(input)), title: "", refs: [] }, sequence);
  };
  if (brief) replace(brief, 0);
  const viewing = { runId: RUN_ID, caller: { kind: "key" }, read: given.read };
  return { replace, state: () => protocolState(viewing, trace, []) };
}

test.each(initialStates)("initial state $name", ({ brief, state }) => {
  expect(newTask(brief).state()).toEqual(state);
});

test.each(briefVersions)("brief versions $name", ({ initial_brief, steps }) => {
  const task = newTask(initial_brief);
  for (const { brief, effective_at_sequence, error, after } of steps) {
    const replace = () => task.replace(brief, effective_at_sequence);
    if (error) expect(replace).toThrow();
    else replace();
    const state = task.state();
    expect({
      version: state.task_brief_version,
      effective_at_sequence: state.task_brief_effective_at_sequence,
      history: state.task_brief_history,
      task_brief: state.task_brief,
    }).toEqual(after);
  }
});

// The vectors hold reviews; a trace keeps each replanning review in the shape below from the moment it is made.
test.each(pendingReplans)("pending replans $name", ({ state, replans }) => {
  const requested = state.reviews
    .filter(({ decision }) => decision === "REPLAN_CURRENT")
    .map(({ child_trace_id, retry_from, reviewed_at_sequence, pending_review }) => ({
      child_trace_id,
      retry_from,
      goal_id: pending_review?.goal_id ?? null,
      requested_at_sequence: reviewed_at_sequence ?? 0,
      received_at_sequence: pending_review?.received_at_sequence ?? null,
    }));
  const openBatches = Object.values(state.pending_reviews).map(
    (review) => review.received_at_sequence ?? null,
  );
  expect(stillWaiting(requested, openBatches)).toEqual(replans);
});
