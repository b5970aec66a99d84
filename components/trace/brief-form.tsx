import { useQuery } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { useTRPC } from "@/components/api/trpc";
import { reveal } from "@/components/document/reveal";
import { Button, IconButton } from "@/components/ui/button";
import { Checkbox, Textarea, TextareaField } from "@/components/ui/input";
import { type BriefDraft, contextOf, LIST_NAMES, LISTS } from "./brief-draft";

const GROWS = "field-sizing-content max-h-48 resize-none";

type Props = { label: string; parentId: string; draft: BriefDraft; onChange: (draft: BriefDraft) => void };

export function BriefForm({ label, parentId, draft, onChange }: Props) {
  const text = (name: "objective" | "reason" | "context") => ({
    rows: 1,
    className: GROWS,
    value: draft[name],
    onChange: (event: { target: { value: string } }) => onChange({ ...draft, [name]: event.target.value }),
  });
  return (
    <fieldset aria-label={label} className="flex min-w-0 flex-col gap-3 rounded-lg border bg-panel p-3">
      <TextareaField label="Objective" {...text("objective")} required />
      <TextareaField label="Why it is needed" {...text("reason")} required />
      {LIST_NAMES.map((name) => (
        <ListField
          key={name}
          label={LISTS[name]}
          required={name === "completion_criteria" || name === "expected_outputs"}
          items={draft[name]}
          onChange={(items) => onChange({ ...draft, [name]: items })}
        />
      ))}
      <RefsField parentId={parentId} draft={draft} onChange={onChange} />
      <TextareaField
        label="Context"
        hint="Optional. A JSON object."
        error={contextOf(draft.context) ? undefined : "This must be a JSON object, or empty."}
        {...text("context")}
        className={`${GROWS} font-mono text-xs`}
      />
    </fieldset>
  );
}

type ListProps = { label: string; required: boolean; items: string[]; onChange: (items: string[]) => void };

/** A field for each item, since an item may run over several lines. */
function ListField({ label, required, items, onChange }: ListProps) {
  return (
    <div className="flex flex-col gap-1.5">
      <div className="flex items-center justify-between">
        <strong>{label}</strong>
        <Button
          size="sm"
          variant="ghost"
          icon={Plus}
          aria-label={`Add to ${label}`}
          onClick={() => onChange([...items, ""])}
        >
          Add
        </Button>
      </div>
      {items.map((item, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the fields are controlled, and items have no other name.
        <div key={index} className="flex items-start gap-1">
          <Textarea
            rows={1}
            className={GROWS}
            aria-label={`${label} ${index + 1}`}
            required={required && items.every((each) => each.trim() === "")}
            value={item}
            onChange={(event) => onChange(items.with(index, event.target.value))}
          />
          <IconButton
            icon={X}
            label={`Remove item ${index + 1} of ${label}`}
            disabled={required && items.length === 1}
            onClick={() => onChange(items.toSpliced(index, 1))}
          />
        </div>
      ))}
    </div>
  );
}

/** A brief may pass on only what the parent holds. Anything else that it names can be unticked. */
function RefsField({ parentId, draft, onChange }: Omit<Props, "label">) {
  const held = useQuery(useTRPC().traces.listContext.queryOptions({ id: parentId })).data?.items;
  const others = draft.context_refs
    .filter((ref) => held && !held.some(({ ref_id }) => ref_id === ref.ref_id))
    .map((ref) => ({ ...ref, summary: `${ref.ref_id}, which the parent does not hold` }));
  const choices = [...(held ?? []), ...others];
  if (choices.length === 0) return null;
  return (
    <fieldset className="flex max-h-40 min-w-0 flex-col gap-1.5 overflow-y-auto">
      <legend className="mb-1.5 font-medium">Documents to pass on</legend>
      {choices.map(({ ref_id, version, summary }) => {
        const rest = draft.context_refs.filter((ref) => ref.ref_id !== ref_id);
        return (
          <Checkbox
            key={ref_id}
            checked={rest.length < draft.context_refs.length}
            onChange={({ target }) =>
              onChange({ ...draft, context_refs: target.checked ? [...rest, { ref_id, version }] : rest })
            }
          >
            <span className="min-w-0 flex-1 truncate">{reveal(summary)}</span>
          </Checkbox>
        );
      })}
    </fieldset>
  );
}
