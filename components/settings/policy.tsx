import { fieldError } from "@/components/api/errors";
import { Choices } from "@/components/ui/choices";
import { TextareaField } from "@/components/ui/input";
import type { Policy } from "@/server/protocol/settings";
import type { InProject } from "./project";
import { NumberSetting, SettingsForm, SwitchSetting } from "./settings-form";

const POLICIES: Record<Policy, { label: string; effect: string }> = {
  model: {
    label: "A model",
    effect: "Its approval is enough. People are called only when something needs them.",
  },
  model_then_person: {
    label: "A model, then a person",
    effect: "The model sends back what it can; a person approves what it passes.",
  },
  person: { label: "A person", effect: "Every plan goes straight to the inbox." },
};

export function PolicyAndConventions({ project }: InProject) {
  return (
    <SettingsForm project={project} name="policy">
      {(draft) => (
        <>
          <Choices
            label="Who approves a plan"
            options={POLICIES}
            value={draft.settings.policy}
            disabled={draft.readOnly}
            onChange={(policy) => draft.set("policy", policy)}
          />
          <SwitchSetting
            draft={draft}
            name="allow_own_signature"
            label="Let people sign their own agents' work"
            hint="Without this, someone else must approve, sign and waive. Work under a shared key is nobody's own."
          />
          <SwitchSetting
            draft={draft}
            name="require_trusted_evidence"
            label="Merge only on evidence from a trusted key"
            hint="Other work is still judged and signed, but does not count for the pull-request check or a receipt. Trust your CI's key under Keys."
          />
          <TextareaField
            label="Conventions"
            hint="The reviewer reads these with every plan. They are sent to its vendor."
            error={fieldError(draft.error, "conventions")}
            rows={9}
            readOnly={draft.readOnly}
            placeholder={draft.readOnly ? "None." : "For example: every migration needs a tested way back."}
            value={draft.settings.conventions}
            onChange={({ target }) => draft.set("conventions", target.value)}
          />
          <NumberSetting
            draft={draft}
            name="person_review_depth"
            label="Depth to which people review sub-tasks"
            hint="0 leaves every result to the agent that delegated it. 1 brings the root's own sub-tasks to a person."
          />
          <NumberSetting
            draft={draft}
            name="spot_check_percent"
            label="Percent of verdicts to spot-check"
            hint="A person reviews these again without seeing the model's verdict. They hold nothing up."
          />
        </>
      )}
    </SettingsForm>
  );
}
