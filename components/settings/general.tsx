import { useMutation } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { CopyableCommand } from "@/components/ui/copy";
import { Section } from "@/components/ui/layout";
import { toast } from "@/components/ui/toast";
import { NameForm } from "./name-form";
import { type InProject, useRefreshAfter } from "./project";

export function General({ project }: InProject) {
  const rename = useMutation(
    useTRPC().projects.rename.mutationOptions(useRefreshAfter(() => toast.success("Renamed"))),
  );
  return (
    <>
      <NameForm
        name={project.name}
        hint="Everyone in the project sees it."
        readOnly={project.role !== "admin"}
        call={rename}
        onRename={(name) => rename.mutate({ project_id: project.id, name })}
      />
      <div className="max-w-md">
        <Section title="Id">
          <CopyableCommand text={project.id} label="Copy the project's id" />
        </Section>
      </div>
    </>
  );
}
