import { useMutation } from "@tanstack/react-query";
import { fieldError } from "@/components/api/errors";
import { trpcClient } from "@/components/api/trpc";
import { Button } from "@/components/ui/button";
import { Form } from "@/components/ui/form";
import { InputField } from "@/components/ui/input";
import { ErrorNotice } from "@/components/ui/notice";
import { signIn, startSession } from "./auth";

// The token is in the fragment, which reaches no log or proxy.
export function linkToken(): string {
  return location.hash.slice(1);
}

/** With `email`, the link has settled the address. */
function EmailField({ email, error }: { email?: string; error?: unknown }) {
  return (
    <InputField
      label="Email"
      error={fieldError(error, "email")}
      name="email"
      type="email"
      autoComplete="username"
      required
      defaultValue={email}
      readOnly={Boolean(email)}
      className="read-only:bg-hover"
    />
  );
}

function NewPasswordField({ label, error }: { label: string; error: unknown }) {
  return (
    <InputField
      label={label}
      hint="At least 8 characters."
      error={fieldError(error, "password")}
      name="password"
      type="password"
      autoComplete="new-password"
      minLength={8}
      required
    />
  );
}

export function Submit({
  call,
  children,
}: {
  call: { error: unknown; isPending: boolean; isSuccess: boolean };
  children: string;
}) {
  return (
    <>
      <ErrorNotice error={call.error} />
      <Button type="submit" variant="primary" size="lg" busy={call.isPending || call.isSuccess}>
        {children}
      </Button>
    </>
  );
}

export function CreateAccount({ email }: { email?: string }) {
  const create = useMutation({
    mutationFn: async (account: { name: string; email: string; password: string }) => {
      await trpcClient.session.acceptInvitation.mutate({ token: linkToken(), ...account });
      await signIn({ email: account.email, password: account.password });
    },
  });
  return (
    <Form
      onSubmit={(field) =>
        create.mutate({ name: field("name"), email: field("email"), password: field("password") })
      }
    >
      <InputField
        label="Name"
        hint="Shown beside your decisions."
        error={fieldError(create.error, "name")}
        name="name"
        autoComplete="name"
        required
        autoFocus
      />
      <EmailField email={email} error={create.error} />
      <NewPasswordField label="Password" error={create.error} />
      <Submit call={create}>Create account</Submit>
    </Form>
  );
}

export function Join({ email, signedIn }: { email: string; signedIn: boolean }) {
  const join = useMutation({
    mutationFn: async (password: string) => {
      if (!signedIn) await startSession({ email, password });
      await trpcClient.session.join.mutate({ token: linkToken() });
      location.replace("/");
    },
  });
  return (
    <Form onSubmit={(field) => join.mutate(field("password"))}>
      <EmailField email={email} />
      {!signedIn && (
        <InputField
          label="Password"
          hint="This address has an account already. If you did not make it, tell the server's operator."
          name="password"
          type="password"
          autoComplete="current-password"
          required
          autoFocus
        />
      )}
      <Submit call={join}>{signedIn ? "Join" : "Sign in and join"}</Submit>
    </Form>
  );
}

export function Recover({ email }: { email: string }) {
  const recover = useMutation({
    mutationFn: async (password: string) => {
      await trpcClient.session.recover.mutate({ token: linkToken(), password });
      await signIn({ email, password });
    },
  });
  return (
    <Form onSubmit={(field) => recover.mutate(field("password"))}>
      <EmailField email={email} />
      <NewPasswordField label="New password" error={recover.error} />
      <Submit call={recover}>Set password</Submit>
    </Form>
  );
}
