import { useMutation } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { useWorkbench } from "@/components/plan/context";
import { useHasRole } from "@/components/shell/session";
import { Button } from "@/components/ui/button";
import { Form } from "@/components/ui/form";
import { TextareaField } from "@/components/ui/input";
import { Section } from "@/components/ui/layout";
import { ErrorNotice } from "@/components/ui/notice";

/** A person must see all that they confirm, so these grow with their text. */
const GROWS = "field-sizing-content min-h-16";

const linesOf = (text: string) => text.split("\n").filter((line) => line.trim() !== "");
const asLines = (items: string[] = []) => items.map((item) => item.replace(/\s+/g, " ")).join("\n");

/** Filled in with the clarifier's proposal, where there is one. */
export function AnchorForm() {
  const { run, reading } = useWorkbench();
  const confirm = useMutation(
    useTRPC().runs.confirmAnchor.mutationOptions({
      onSuccess: (result) => reading.acted(result, result.revision === 0),
    }),
  );
  if (!useHasRole(run.project_id, "reviewer")) return null;
  const proposed = run.proposed_anchor;
  return (
    <Section title={proposed ? "The proposed goal" : "Set the goal"}>
      <p className="text-muted">
        {proposed && "Edit whatever is not right. "}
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
        <TextareaField
          label="Objective"
          name="objective"
          required
          className={GROWS}
          defaultValue={proposed?.objective ?? run.request ?? ""}
        />
        <TextareaField
          label="Done when"
          hint="One thing that can be checked on each line."
          name="criteria"
          required
          className={GROWS}
          defaultValue={asLines(proposed?.completion_criteria)}
        />
        <TextareaField
          label="Constraints"
          hint="Optional. One on each line."
          name="constraints"
          className={GROWS}
          defaultValue={asLines(proposed?.constraints)}
        />
        <ErrorNotice error={confirm.error} />
        <Button type="submit" variant="primary" className="md:self-start" busy={confirm.isPending}>
          Confirm the goal
        </Button>
      </Form>
    </Section>
  );
}
