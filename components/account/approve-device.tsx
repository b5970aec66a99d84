import { useMutation } from "@tanstack/react-query";
import { Check, Laptop, X } from "lucide-react";
import { fieldError } from "@/components/api/errors";
import { useTRPC } from "@/components/api/trpc";
import { reveal } from "@/components/document/reveal";
import type { Me } from "@/components/shell/session";
import { Button } from "@/components/ui/button";
import { Form } from "@/components/ui/form";
import { SelectField } from "@/components/ui/input";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { Time } from "@/components/ui/time";
import type { DeviceView, WaitingLogin } from "@/server/features/team/wire";
import { roleCovers } from "@/server/protocol/actor";

type Props = {
  me: Me;
  login: WaitingLogin & { code: string };
  onAnswer: (answer: DeviceView | "refused") => void;
  onBack: () => void;
};

export function ApproveDevice({ me, login: { code, device, started_at }, onAnswer, onBack }: Props) {
  const { devices } = useTRPC();
  const approve = useMutation(devices.approveLogin.mutationOptions({ onSuccess: (made) => onAnswer(made) }));
  const refuse = useMutation(devices.refuseLogin.mutationOptions({ onSuccess: () => onAnswer("refused") }));
  const projects = me.projects.filter(({ role }) => roleCovers(role, "reviewer"));
  const only = projects.length === 1 ? projects[0] : undefined;
  const error = refuse.error ?? approve.error;
  return (
    <Form onSubmit={(field) => approve.mutate({ code, project_id: only?.id ?? field("project") })}>
      <div className="flex items-center gap-3 rounded-lg border bg-panel px-3 py-2">
        <Laptop aria-hidden className="size-5 shrink-0 text-muted" />
        <div className="wrap-anywhere min-w-0">
          <strong className="block">{reveal(device)}</strong>
          <span className="text-muted text-xs">
            Asked <Time at={started_at} />
          </span>
        </div>
      </div>
      {projects.length === 0 ? (
        <Notice tone="warning" title="You cannot approve it.">
          A device sends work, which needs the reviewer role. Ask an admin to give it to {me.email}.
        </Notice>
      ) : (
        <>
          <Powers name={me.name} project={only?.name ?? "one project"} />
          {!only && (
            <SelectField
              label="Project"
              name="project"
              required
              defaultValue=""
              options={projects.map(({ id, name }) => [id, name])}
            >
              <option value="" disabled>
                Choose one
              </option>
            </SelectField>
          )}
          <Notice tone="warning">
            Approve only if you just ran <code className="font-mono text-xs">countersign login</code>{" "}
            yourself. A device can give itself any name.
          </Notice>
        </>
      )}
      <ErrorNotice error={error} />
      {fieldError(error, "code") ? (
        <Button size="lg" onClick={onBack}>
          Type another code
        </Button>
      ) : (
        <div className="flex gap-2 *:flex-1">
          <Button size="lg" busy={refuse.isPending} onClick={() => refuse.mutate({ code })}>
            Refuse
          </Button>
          {projects.length > 0 && (
            <Button type="submit" variant="primary" size="lg" busy={approve.isPending}>
              Approve
            </Button>
          )}
        </div>
      )}
    </Form>
  );
}

function Powers({ name, project }: { name: string; project: string }) {
  const powers = [
    [Check, `It can send plans and work to ${project} as ${name}'s agent.`],
    [Check, "It can read every run in that project."],
    [X, "It cannot approve, sign or make any other decision of yours."],
  ] as const;
  return (
    <ul aria-label="What its key can do" className="flex flex-col gap-1.5">
      {powers.map(([Icon, text]) => (
        <li key={text} className="wrap-anywhere flex gap-2">
          <Icon aria-hidden className="mt-0.75 size-3.5 shrink-0 text-muted" />
          {text}
        </li>
      ))}
    </ul>
  );
}
