import { z } from "zod";
import { defineCommand } from "@/server/protocol/command";
import type { DecisionContext } from "@/server/protocol/decision-context";
import { Label, Wait } from "@/server/protocol/fields";
import { badField, type Issue, refuse } from "@/server/protocol/request-error";
import { AuthorInput, authorOf, ExternalId } from "@/server/protocol/run/inputs";
import type { Author } from "@/server/protocol/run/records";
import { withinDocumentLimit } from "@/server/protocol/size";
import type { State } from "@/server/protocol/state";
import { headline, plural } from "@/server/protocol/text";
import { runningTrace } from "./guards";
import { type OnTrace, TraceInput } from "./inputs";
import { TaskBrief } from "./objects";
import type { Brief, NewChild } from "./records";
import { mayRead, parentOf, type Trace } from "./state";

/** Stores a brief that `parent` hands out, once its refs are seen to be the parent's to pass on. */
export function keepBrief(
  context: DecisionContext,
  parent: Trace,
  brief: TaskBrief,
  path: Issue["path"],
): Brief {
  brief.context_refs.forEach(({ ref_id, version }, index) => {
    const item = context.state.contexts.get(ref_id);
    if (item?.version === version && mayRead(parent, item)) return;
    const message =
      "A brief may pass on only refs that its parent stored or was given, at their exact version.";
    throw badField(
      [...path, "context_refs", index],
      `${message} Store the content first, or leave this ref out.`,
    );
  });
  const refs = brief.context_refs.map(({ ref_id }) => ref_id);
  return { body: context.given.keep(brief), title: headline(brief.objective), refs };
}

/** Starts one batch, and returns the children's numbers. */
export function handOut(
  context: DecisionContext,
  parent: Trace,
  children: Omit<NewChild, "number">[],
): number[] {
  const { max_depth, max_traces } = context.given.settings;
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
  const first = context.run.trace_count;
  if (first + children.length > max_traces) {
    refuse(
      `A run may have ${plural(max_traces, "trace")}, and this one has ${first}. Delegate fewer, or do the work here.`,
    );
  }
  const numbered = children.map((child, index) => ({ ...child, number: first + index }));
  context.emit({ type: "children_delegated", trace: parent.number, children: numbered });
  return numbered.map(({ number }) => number);
}

export const DelegateInput = TraceInput.extend({
  children: z
    .array(
      z.strictObject({
        brief: TaskBrief,
        goal_id: Label.nullish(),
        author: AuthorInput.nullish(),
        external_id: ExternalId.nullish(),
      }),
    )
    .min(1)
    .max(1000),
  wait: Wait,
});
export type DelegateInput = z.infer<typeof DelegateInput>;

type ChildRequest = DelegateInput["children"][number];

/** A child that states no model or family is its parent's author under another name. */
export function authorBelow(parent: Trace, author: ChildRequest["author"]): Author {
  return author?.model || author?.family
    ? authorOf(author)
    : { ...parent.author, name: author?.name ?? null };
}

/** The loaded children of a trace, by their `external_id`. */
export function knownChildren({ traces }: State, parent: number) {
  const known = new Map<string | null | undefined, number>();
  for (const other of traces.values()) {
    const findable = parentOf(other) === parent && other.external_id !== null && other.status !== "abandoned";
    if (findable) known.set(other.external_id, other.number);
  }
  return known;
}

function childOf(context: DecisionContext, parent: Trace, child: ChildRequest, index: number) {
  const { brief, goal_id = null, external_id = null, author } = child;
  return {
    brief: keepBrief(context, parent, brief, ["children", index, "brief"]),
    goal_id,
    external_id,
    author: authorBelow(parent, author),
  };
}

export const delegate = defineCommand({
  input: DelegateInput,
  rule(context, { children }, { trace }: OnTrace) {
    for (const [index, { brief }] of children.entries())
      withinDocumentLimit(brief, "The brief", ["children", index, "brief"]);
    const known = knownChildren(context.state, trace);
    requireDistinctIds(children);

    const fresh = [...children.entries()].filter(([, { external_id }]) => !known.has(external_id));
    let numbers: number[] = [];
    if (fresh.length > 0) {
      const parent = runningTrace(context, trace, "delegate");
      const briefed = fresh.map(([index, child]) => childOf(context, parent, child, index));
      numbers = handOut(context, parent, briefed);
    }
    context.made = children.flatMap(({ external_id }) => known.get(external_id) ?? numbers.shift() ?? []);
  },
});

function requireDistinctIds(children: ChildRequest[]): void {
  const seen = new Set<string>();
  children.forEach(({ external_id }, index) => {
    if (!external_id) return;
    if (seen.has(external_id))
      throw badField(["children", index, "external_id"], "Give each child an id of its own.");
    seen.add(external_id);
  });
}
