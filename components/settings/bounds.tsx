import { Section } from "@/components/ui/layout";
import type { InProject } from "./project";
import { type Draft, type NumberName, NumberSetting, SettingsForm } from "./settings-form";

const groupsOf = (draft: Draft): Record<string, [name: NumberName, label: string, hint: string][]> => ({
  "The project's model work is held at": [
    [
      "daily_token_budget",
      "Tokens a day",
      `${draft.tokens_spent_today.toLocaleString("en")} spent since midnight UTC.`,
    ],
  ],
  "The run parks at": [
    ["max_review_rounds", "Plan review rounds", "For new runs. Once set, no agent can ask for more."],
    ["max_root_validations", "Validations of the final result", "Each one that fails sends it back."],
    ["token_budget", "Model tokens", "What Countersign itself spends on one run."],
  ],
  "One task raises an alarm at": [
    ["max_child_revisions", "Revisions of one sub-task", "The rest of the tree goes on."],
    ["max_replans", "Replans of one task", "Counted when reviewed."],
    ["max_failed_children", "Failed sub-tasks of one task", "Counted over the whole run."],
  ],
  "Delegating is refused beyond": [
    ["max_depth", "Depth", "Levels below the root."],
    ["max_traces", "Tasks in a run", "At every level together."],
  ],
});

export function Bounds({ project }: InProject) {
  return (
    <SettingsForm project={project} name="bounds">
      {(draft) =>
        Object.entries(groupsOf(draft)).map(([title, bounds]) => (
          <Section key={title} title={title}>
            <div className="grid gap-4 rounded-lg border p-3 lg:grid-cols-3 [&_label]:font-normal">
              {bounds.map(([name, label, hint]) => (
                <NumberSetting
                  key={name}
                  {...{ draft, name, label, hint }}
                  placeholder={
                    name === "max_review_rounds" ? `${draft.server.max_review_rounds} by default` : undefined
                  }
                />
              ))}
            </div>
          </Section>
        ))
      }
    </SettingsForm>
  );
}
