import type { Outcome } from "@/server/protocol/decide";
import { describeEvent } from "@/server/protocol/describe-event";
import { traceId } from "@/server/protocol/ids";
import type { Attention } from "@/server/protocol/run/state";
import type { State } from "@/server/protocol/state";
import { escalationChain, type Project } from "@/server/store/access";
import type { NewAuditEntry } from "@/server/store/audit";
import type { ItemChanges } from "@/server/store/inbox";
import { type NewJob, newJob } from "@/server/store/queue";

const REVIEW_DEADLINE_MINUTES = 24 * 60;

export function itemsOf({ run, traces }: State): Map<string, Attention & { trace_id: string | null }> {
  const ofRun = [run.attention, run.stall].flatMap((item) =>
    item ? [[`${run.id}-${item.sequence}`, { ...item, trace_id: null }] as const] : [],
  );
  const items = new Map<string, Attention & { trace_id: string | null }>(ofRun);
  for (const { attention, number } of traces.values()) {
    if (!attention) continue;
    const trace_id = traceId(run.id, number);
    items.set(`${trace_id}-${attention.sequence}`, { ...attention, trace_id });
  }
  return items;
}

/** The inbox mirrors what the state says needs a person. */
export function itemChanges(before: State, { state, events }: Outcome, project: Project): ItemChanges {
  const [was, now] = [itemsOf(before), itemsOf(state)];
  const opened = [...now]
    .filter(([id]) => !was.has(id))
    .map(([id, item]) => {
      const minutes = item.alarm ? project.settings.acknowledge_minutes : REVIEW_DEADLINE_MINUTES;
      const deadline = new Date(Date.parse(item.since) + minutes * 60_000);
      return { ...item, id, deadline, owner_id: item.to ?? escalationChain(project)[0]?.id ?? null };
    });
  const ids = [...was.keys()].filter((id) => !now.has(id));
  const [cause] = events;
  return { opened, closed: cause && ids.length > 0 ? { ids, at: cause.at, by: cause.actor.name } : null };
}

export function jobsAfter({ state, events }: Outcome): NewJob[] {
  return events.flatMap((event) => {
    const request = { run_id: state.run.id, ticket: event.sequence, outages: 0 };
    if (event.type === "validation_requested") return newJob("validate", { ...request, trace: event.trace });
    return event.type === "review_requested" ? newJob("review", request) : [];
  });
}

/** One entry for what a person's command did; the run's own events hold the rest. */
export function auditOf({ state: { run }, events }: Outcome): NewAuditEntry[] {
  const cause = events.find(({ type }) => type === "decision_made") ?? events[0];
  if (cause?.actor.kind !== "person") return [];
  const { actor, at, type: action } = cause;
  const entry = { project_id: run.project_id, target: run.id, action, detail: describeEvent(cause) };
  return [{ ...entry, at: new Date(at), actor_id: actor.id, actor_name: actor.name }];
}
