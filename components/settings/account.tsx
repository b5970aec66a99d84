import { useMutation } from "@tanstack/react-query";
import { startSession } from "@/components/account/auth";
import { fieldError } from "@/components/api/errors";
import { trpcClient, useTRPC } from "@/components/api/trpc";
import { useMe } from "@/components/shell/session";
import { Button } from "@/components/ui/button";
import { Form } from "@/components/ui/form";
import { InputField } from "@/components/ui/input";
import { Section } from "@/components/ui/layout";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { toast } from "@/components/ui/toast";
import { Devices } from "./devices";
import { NameForm } from "./name-form";
import { useRefreshAfter } from "./project";

export function Account() {
  const me = useMe();
  const rename = useMutation(
    useTRPC().session.rename.mutationOptions(useRefreshAfter(() => toast.success("Renamed"))),
  );
  return (
    <>
      <NameForm
        name={me.name}
        hint="Shown beside your decisions from now on."
        call={rename}
        onRename={(name) => rename.mutate({ name })}
      />
      <Section title="Email">
        <p className="wrap-anywhere">{me.email}</p>
      </Section>
      <div className="flex flex-col gap-6 border-t pt-6">
        <Devices />
      </div>
      <div className="border-t pt-6">
        {me.has_password ? (
          <ChangePassword />
        ) : (
          <Notice>You sign in through your identity provider, and have no password here.</Notice>
        )}
      </div>
    </>
  );
}

function ChangePassword() {
  const change = useMutation({
    async mutationFn(passwords: { current_password: string; new_password: string }) {
      const { email } = await trpcClient.session.changePassword.mutate(passwords);
      // The change ended this session with the others.
      await startSession({ email, password: passwords.new_password });
    },
    onSuccess: () => toast.success("Password changed"),
  });
  const wrong = fieldError(change.error, "current_password");
  return (
    <Form
      // A new form is an empty one.
      key={change.isSuccess ? change.submittedAt : "unsent"}
      className="max-w-md"
      onSubmit={(field) => change.mutate({ current_password: field("current"), new_password: field("new") })}
    >
      <InputField
        label="Current password"
        error={wrong}
        name="current"
        type="password"
        autoComplete="current-password"
        required
      />
      <InputField
        label="New password"
        hint="At least 8 characters. Changing it signs you out of other browsers; your devices keep their keys."
        name="new"
        type="password"
        autoComplete="new-password"
        minLength={8}
        required
      />
      {!wrong && <ErrorNotice error={change.error} />}
      <Button type="submit" className="self-start" busy={change.isPending}>
        Change password
      </Button>
    </Form>
  );
}
