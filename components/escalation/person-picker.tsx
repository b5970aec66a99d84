import { useQuery } from "@tanstack/react-query";
import { messageOf } from "@/components/api/errors";
import { useTRPC } from "@/components/api/trpc";
import { SelectField } from "@/components/ui/input";

type Props = {
  projectId: string;
  label: string;
  /** What leaving it empty means. Without it, someone must be chosen. */
  fallback?: string;
};

/** A form's field `to`: one of the project's people who may decide. */
export function PersonPicker({ projectId, label, fallback }: Props) {
  const people = useQuery(useTRPC().people.list.queryOptions({ project_id: projectId }));
  const deciders = people.data?.items.filter(({ role }) => role !== "viewer");
  return (
    <SelectField
      label={label}
      error={people.error ? messageOf(people.error) : undefined}
      name="to"
      required={!fallback}
      options={deciders?.map(({ id, name, email }) => [id, `${name} (${email})`])}
    >
      <option value="">{fallback ?? "Choose a person"}</option>
    </SelectField>
  );
}
