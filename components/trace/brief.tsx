import { ArrowRight } from "lucide-react";
import { useState } from "react";
import { DiffView } from "@/components/diff/views";
import { Prose } from "@/components/document/prose";
import { Select } from "@/components/ui/input";
import { Column, Labelled, Section } from "@/components/ui/layout";
import { Loaded } from "@/components/ui/states";
import type { TraceHistory, TraceView } from "@/server/features/traces/wire";
import type { TaskBrief } from "@/server/protocol/trace/objects";
import { LIST_NAMES, LISTS } from "./brief-draft";
import { useHistory } from "./history-query";
import { Fields, Texts } from "./parts";

/** A brief, or the root's anchor, which has some of a brief's fields. */
export function BriefView({ id, brief }: { id: string; brief: Partial<TaskBrief> }) {
  const lists = LIST_NAMES.map((name) => {
    const items = brief[name] ?? [];
    return [
      LISTS[name],
      items.length > 0 && <Texts items={items} numbered={name === "completion_criteria"} />,
    ];
  });
  return (
    <Labelled
      entries={{
        Objective: brief.objective && <Prose text={brief.objective} />,
        "Why it is needed": brief.reason && <Prose text={brief.reason} />,
        ...Object.fromEntries(lists),
        Context: brief.context && Object.keys(brief.context).length > 0 && (
          <Fields id={id} value={brief.context} />
        ),
        Documents: brief.context_refs?.map(({ ref_id }) => ref_id).join(", "),
      }}
    />
  );
}

export function BriefTab({ trace }: { trace: TraceView }) {
  const { id, task_brief: brief, task_brief_version: version, anchor } = trace;
  const history = useHistory(id, version > 1);
  return (
    <Column>
      {version > 1 && (
        <Loaded query={history}>
          {({ briefs }) => <Versions key={briefs.length} traceId={id} briefs={briefs} />}
        </Loaded>
      )}
      {brief && (
        <Section title={version > 1 ? `Version ${version}, in effect` : "Brief"}>
          <BriefView id={`${id}:brief:${version}:${trace.attempt}`} brief={brief} />
          {trace.sub_agent?.brief_known && (
            <p className="text-muted text-xs">
              The objective is its parent's prompt. Countersign adds the rest, and the sub-agent has not seen
              that.
            </p>
          )}
        </Section>
      )}
      <Section title="The run's goal">
        {anchor ? (
          <BriefView id={id} brief={anchor} />
        ) : (
          <p className="text-muted">It has not been set yet.</p>
        )}
      </Section>
    </Column>
  );
}

/** A line for each thing that can change, in a person's words. */
function linesOf(brief: TaskBrief): string {
  const parts: [string, string[]][] = [
    ["Objective", [brief.objective]],
    ["Why it is needed", [brief.reason]],
    ...LIST_NAMES.map((name): [string, string[]] => [LISTS[name], brief[name].map((item) => `• ${item}`)]),
    ["Context", Object.keys(brief.context).length > 0 ? [JSON.stringify(brief.context, null, 2)] : []],
    ["Documents", brief.context_refs.map(({ ref_id }) => `• ${ref_id}`)],
  ];
  return parts.flatMap(([label, lines]) => (lines.length > 0 ? [`${label}:`, ...lines] : [])).join("\n");
}

function Versions({ traceId, briefs }: { traceId: string; briefs: TraceHistory["briefs"] }) {
  const [from, setFrom] = useState(Math.max(briefs.length - 2, 0));
  const [to, setTo] = useState(briefs.length - 1);
  const [before, after] = [briefs[from], briefs[to]].map(
    (each) =>
      each && { id: `${traceId}:brief@${each.effective_at_sequence}`, content: linesOf(each.task_brief) },
  );
  const select = (label: string, value: number, onChange: (index: number) => void) => (
    <Select
      aria-label={label}
      value={value}
      onChange={(event) => onChange(Number(event.target.value))}
      options={briefs.map(({ version }, index) => [index, `Version ${version}`])}
    />
  );
  return (
    <Section
      title="Changes"
      action={
        <span className="flex items-center gap-2">
          {select("Compare from", from, setFrom)}
          <ArrowRight aria-hidden className="size-3.5 text-muted" />
          {select("Compare to", to, setTo)}
        </span>
      }
    >
      {before && after && <DiffView before={before} after={after} />}
    </Section>
  );
}
