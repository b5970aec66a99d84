import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useSessionStorage } from "usehooks-ts";
import { fieldError } from "@/components/api/errors";
import { useTRPC } from "@/components/api/trpc";
import { useMe } from "@/components/shell/session";
import { Button } from "@/components/ui/button";
import { Form } from "@/components/ui/form";
import { Checkbox, InputField } from "@/components/ui/input";
import { ErrorNotice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import { toast } from "@/components/ui/toast";
import type { SettingsView } from "@/server/features/team/wire";
import { ProjectSettings } from "@/server/protocol/settings";
import { canonicalJson } from "@/server/protocol/text";
import { type InProject, useRefreshAfter } from "./project";

export type Draft = SettingsView & {
  readOnly: boolean;
  error: unknown;
  /** A number field that was emptied holds null until it is filled in. */
  set<Name extends keyof ProjectSettings>(name: Name, value: ProjectSettings[Name] | null): void;
};

type Props = InProject & { name: string; children: (draft: Draft) => ReactNode };

/** Edits some of a project's settings, and sends only what changed. A draft survives a reload. */
export function SettingsForm({ project, name, children }: Props) {
  const trpc = useTRPC();
  const project_id = project.id;
  const readOnly = project.role !== "admin";
  const query = useQuery(trpc.settings.get.queryOptions({ project_id }));
  const [edits, setEdits, discard] = useSessionStorage<Partial<ProjectSettings>>(
    `settings ${useMe().id} ${project_id} ${name}`,
    {},
  );
  const save = useMutation(
    trpc.settings.update.mutationOptions(
      useRefreshAfter(() => {
        discard();
        toast.success("Saved");
      }),
    ),
  );

  return (
    <Loaded query={query}>
      {({ settings, ...view }) => {
        const differs = ([field, value]: [string, unknown]) =>
          !readOnly && canonicalJson(value) !== canonicalJson(settings[field as keyof ProjectSettings]);
        const changes: Partial<ProjectSettings> = Object.fromEntries(Object.entries(edits).filter(differs));
        const changed = Object.keys(changes).length > 0;
        return (
          <Form className="gap-6" onSubmit={() => save.mutate({ project_id, ...changes })}>
            {children({
              settings: { ...settings, ...changes },
              ...view,
              readOnly,
              error: save.error,
              set: (field, value) => setEdits((before) => ({ ...before, [field]: value })),
            })}
            <ErrorNotice error={save.error} />
            {!readOnly && (
              <div className="sticky bottom-0 flex items-center gap-2 border-t bg-canvas py-3">
                <Button type="submit" variant="primary" disabled={!changed} busy={save.isPending}>
                  Save
                </Button>
                {changed && (
                  <Button
                    variant="ghost"
                    onClick={() => {
                      discard();
                      save.reset();
                    }}
                  >
                    Discard
                  </Button>
                )}
                <span role="status" className="ml-auto text-muted text-xs">
                  {changed && "Unsaved changes"}
                </span>
              </div>
            )}
          </Form>
        );
      }}
    </Loaded>
  );
}

type NameOf<Value> = {
  [Name in keyof ProjectSettings]: ProjectSettings[Name] extends Value ? Name : never;
}[keyof ProjectSettings];
export type NumberName = NameOf<number | null>;

type NumberProps = { draft: Draft; name: NumberName; label: string; hint: string; placeholder?: string };

/** Its range is the schema's own. Only a setting with a placeholder may be left empty. */
export function NumberSetting({ draft, name, label, hint, placeholder }: NumberProps) {
  const schema = ProjectSettings.shape[name].unwrap();
  const { minValue, maxValue, isInt } = "unwrap" in schema ? schema.unwrap() : schema;
  return (
    <InputField
      label={label}
      hint={hint}
      error={fieldError(draft.error, name)}
      type="number"
      inputMode={isInt ? "numeric" : "decimal"}
      step={isInt ? 1 : "any"}
      min={minValue ?? undefined}
      max={maxValue ?? undefined}
      required={!placeholder}
      placeholder={placeholder}
      readOnly={draft.readOnly}
      value={draft.settings[name] ?? ""}
      onChange={({ target }) => draft.set(name, target.value === "" ? null : target.valueAsNumber)}
      className="w-40 tabular-nums"
    />
  );
}

type SwitchProps = { draft: Draft; name: NameOf<boolean>; label: string; hint: string };

export function SwitchSetting({ draft, name, label, hint }: SwitchProps) {
  return (
    <div>
      <Checkbox
        checked={draft.settings[name]}
        disabled={draft.readOnly}
        onChange={({ target }) => draft.set(name, target.checked)}
      >
        {label}
      </Checkbox>
      <p className="mt-0.5 pl-6 text-muted text-xs">{hint}</p>
    </div>
  );
}
