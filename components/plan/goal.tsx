import { useMutation } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { useTRPC } from "@/components/api/trpc";
import { Prose } from "@/components/document/prose";
import { useHasRole } from "@/components/shell/session";
import { Button } from "@/components/ui/button";
import { Form } from "@/components/ui/form";
import { Field, Textarea } from "@/components/ui/input";
import { Section } from "@/components/ui/layout";
import { ErrorNotice } from "@/components/ui/notice";
import { headline } from "@/server/protocol/text";
import { useBench } from "./context";

/** What the work is for: the request and the anchor, in their original words. */
export function Goal({ open }: { open?: boolean }) {
  const { anchor, request } = useBench().run;
  if (!anchor && !request) return null;
  const parts = {
    Request: request ? [request] : [],
    Objective: anchor ? [anchor.objective] : [],
    "Done when": anchor?.completion_criteria ?? [],
    Constraints: anchor?.constraints ?? [],
  };
  return (
    <details open={open} className="group rounded-lg border bg-panel">
      <summary className="flex h-11 list-none items-center gap-2 rounded-lg px-3 md:h-9">
        <ChevronRight aria-hidden className="size-3.5 shrink-0 text-muted group-open:rotate-90" />
        <strong>Goal</strong>
        <span className="truncate text-muted group-open:hidden">
          {headline(anchor?.objective ?? request ?? "")}
        </span>
      </summary>
      <dl className="grid gap-x-4 gap-y-1 border-t p-3 md:grid-cols-[6rem_minmax(0,1fr)]">
        {Object.entries(parts).map(
          ([label, texts]) =>
            texts.length > 0 && (
              <div key={label} className="contents">
                <dt className="text-muted">{label}</dt>
                {[...new Set(texts)].map((text) => (
                  <dd key={text} className="md:col-start-2">
                    <Prose text={text} />
                  </dd>
                ))}
              </div>
            ),
        )}
      </dl>
    </details>
  );
}

const linesOf = (text: string) => text.split("\n").filter((line) => line.trim() !== "");

export function AnchorForm() {
  const { run, reading } = useBench();
  const confirm = useMutation(
    useTRPC().runs.confirmAnchor.mutationOptions({
      onSuccess: (result) => reading.acted(result, result.revision === 0),
    }),
  );
  if (!useHasRole(run.project_id, "reviewer")) return null;
  return (
    <Section title="Set the goal">
      <p className="text-muted">
        Every plan and result of this run is checked against it. It cannot change later.
      </p>
      <Form
        onSubmit={(field) =>
          confirm.mutate({
            id: run.id,
            anchor: {
              objective: field("objective"),
              completion_criteria: linesOf(field("criteria")),
              constraints: linesOf(field("constraints")),
            },
          })
        }
      >
        <Field label="Objective">
          {(control) => <Textarea {...control} name="objective" required defaultValue={run.request ?? ""} />}
        </Field>
        <Field label="Done when" hint="One thing that can be checked on each line.">
          {(control) => <Textarea {...control} name="criteria" required />}
        </Field>
        <Field label="Constraints" hint="Optional. One on each line.">
          {(control) => <Textarea {...control} name="constraints" rows={2} />}
        </Field>
        <ErrorNotice error={confirm.error} />
        <Button type="submit" variant="primary" className="self-start" busy={confirm.isPending}>
          Confirm the goal
        </Button>
      </Form>
    </Section>
  );
}
