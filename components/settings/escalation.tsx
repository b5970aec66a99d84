import { Section } from "@/components/ui/layout";
import { Notice } from "@/components/ui/notice";
import { Loaded } from "@/components/ui/states";
import { OrderedList } from "./ordered-list";
import { type InProject, ROLE_LOOKS, usePeople } from "./project";
import { NumberSetting, SettingsForm } from "./settings-form";

export function Escalation({ project }: InProject) {
  return (
    <Loaded query={usePeople(project)}>
      {({ items }) => (
        <SettingsForm project={project} name="escalation">
          {(draft) => {
            const deciders = items.filter(({ role }) => role !== "viewer");
            const chain = draft.settings.escalation_chain;
            const admins = items.flatMap(({ role, name }) => (role === "admin" ? name : []));
            return (
              <>
                <Section title="Chain">
                  {!deciders.some(({ id }) => chain.includes(id)) && (
                    <Notice>
                      Nobody is in the chain, so alarms go to the admins: {admins.join(", then ")}.
                    </Notice>
                  )}
                  <OrderedList
                    label="Escalation chain"
                    options={deciders.map(({ id, name, email, role }) => ({
                      id,
                      name,
                      note: `${email} · ${ROLE_LOOKS[role].label}`,
                    }))}
                    chosen={chain}
                    readOnly={draft.readOnly}
                    onChange={(ids) => draft.set("escalation_chain", ids)}
                  />
                </Section>
                <NumberSetting
                  draft={draft}
                  name="acknowledge_minutes"
                  label="Minutes to acknowledge"
                  hint="Then the alarm moves to the next person, and the last is reminded daily. No time-out ever approves."
                />
              </>
            );
          }}
        </SettingsForm>
      )}
    </Loaded>
  );
}
