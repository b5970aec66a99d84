import { sha256 } from "@/server/protocol/digest";
import { badField, type Issue } from "@/server/protocol/refusal";
import type { Author } from "@/server/protocol/run/records";
import { canonicalJson, headline, type JsonObject, plural } from "@/server/protocol/text";
import { refuse, type Turn } from "@/server/protocol/turn";
import type { NewChild } from "./events";
import { runningTrace } from "./guards";
import type { TaskBrief } from "./objects";
import { type Brief, type ContextItem, mayRead, parentOf, type Trace } from "./state";

export type ChildRequest = {
  brief: TaskBrief;
  goal_id: string | null;
  external_id: string | null;
  author: Author;
};

/** Stores a brief that `parent` hands out, once its refs are seen to be the parent's to pass on. */
export function keepBrief(turn: Turn, parent: Trace, brief: TaskBrief, path: Issue["path"]): Brief {
  brief.context_refs.forEach(({ ref_id, version }, index) => {
    const item = turn.state.contexts.get(ref_id);
    if (item?.version === version && mayRead(parent, item)) return;
    const message =
      "A brief may pass on only refs that its parent stored or was given, at their exact version.";
    throw badField(
      [...path, "context_refs", index],
      `${message} Store the content first, or leave this ref out.`,
    );
  });
  const refs = brief.context_refs.map(({ ref_id }) => ref_id);
  return { body: turn.given.keep(brief), title: headline(brief.objective), refs };
}

/** Starts one batch, and returns the children's numbers. */
export function handOut(turn: Turn, parent: Trace, children: Omit<NewChild, "number">[]): number[] {
  const { max_depth, max_traces } = turn.given.settings;
  if (parent.replans.length > 0) {
    refuse(
      "A replan is pending, so nothing new may be delegated. Review the rest of its batch, then take the replan action.",
    );
  }
  if (parent.path.length >= max_depth) {
    refuse(
      `Traces may nest ${plural(max_depth, "level")} deep, and this one is there. Do the work here, and report.`,
    );
  }
  const first = turn.run.trace_count;
  if (first + children.length > max_traces) {
    refuse(
      `A run may have ${plural(max_traces, "trace")}, and this one has ${first}. Delegate fewer, or do the work here.`,
    );
  }
  const numbered = children.map((child, index) => ({ ...child, number: first + index }));
  turn.emit({ type: "children_delegated", trace: parent.number, children: numbered });
  return numbered.map(({ number }) => number);
}

export function delegate(turn: Turn, { trace, children }: { trace: number; children: ChildRequest[] }): void {
  const known = new Map<string | null, number>();
  for (const other of turn.state.traces.values()) {
    const findable = parentOf(other) === trace && other.external_id !== null && other.status !== "abandoned";
    if (findable) known.set(other.external_id, other.number);
  }
  requireDistinctIds(children);

  const fresh = [...children.entries()].filter(([, { external_id }]) => !known.has(external_id));
  let numbers: number[] = [];
  if (fresh.length > 0) {
    const parent = runningTrace(turn, trace, "delegate");
    const briefed = fresh.map(([index, child]) => ({
      ...child,
      brief: keepBrief(turn, parent, child.brief, ["children", index, "brief"]),
    }));
    numbers = handOut(turn, parent, briefed);
  }
  turn.made = children.flatMap(({ external_id }) => known.get(external_id) ?? numbers.shift() ?? []);
}

function requireDistinctIds(children: ChildRequest[]): void {
  const seen = new Set<string>();
  children.forEach(({ external_id }, index) => {
    if (external_id === null) return;
    if (seen.has(external_id))
      throw badField(["children", index, "external_id"], "Give each child an id of its own.");
    seen.add(external_id);
  });
}

export type StoreContext = Pick<ContextItem, "trace" | "source" | "kind" | "summary"> & {
  content: string | JsonObject;
};

export function contextId(sequence: number): string {
  return `ref-${sequence}`;
}

export function storeContext(turn: Turn, { trace, content, source, kind, summary }: StoreContext): void {
  runningTrace(turn, trace, "store context");
  const text = typeof content === "string" ? content : canonicalJson(content);
  const sequence = turn.run.sequence + 1;
  const identity = { ref_id: contextId(sequence), version: sha256(text) };
  const item = {
    ...identity,
    source,
    kind,
    summary,
    bytes: Buffer.byteLength(text),
    body: turn.given.keep(content),
  };
  turn.emit({ type: "context_stored", trace, item });
  turn.made = [sequence];
}
