"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { fieldError, messageOf } from "@/components/api/errors";
import { IMMUTABLE, trpcClient } from "@/components/api/trpc";
import { Button, buttonStyle } from "@/components/ui/button";
import { Form } from "@/components/ui/form";
import { Field, Input } from "@/components/ui/input";
import { ErrorNotice } from "@/components/ui/notice";
import { signIn } from "./auth";
import { Doorway } from "./doorway";

// The token is in the fragment, which reaches no log or proxy.
function linkToken(): string {
  return location.hash.slice(1);
}

export function Welcome() {
  const invitation = useQuery({
    queryKey: [["invitation"]],
    queryFn: async () => {
      if (!linkToken()) throw new Error("The part after # is missing. Copy the whole link.");
      return trpcClient.session.invitation.mutate({ token: linkToken() });
    },
    retry: false,
    ...IMMUTABLE,
  });
  const join = useMutation({
    mutationFn: async (account: { name: string; email: string; password: string }) => {
      await trpcClient.session.acceptInvitation.mutate({ token: linkToken(), ...account });
      await signIn({ email: account.email, password: account.password });
    },
  });

  if (invitation.error)
    return (
      <Doorway title="This link does not work" lead={messageOf(invitation.error)}>
        <Link href="/sign-in" className={buttonStyle({ variant: "primary", size: "lg" })}>
          Sign in
        </Link>
      </Doorway>
    );
  if (!invitation.data) return <Doorway title="Welcome" lead="Checking your link…" />;

  const first = invitation.data.kind === "first_admin";
  return (
    <Doorway
      title="Create your account"
      lead={first ? "You will be this server's first admin. The link works once." : "The link works once."}
    >
      <Form
        onSubmit={(field) =>
          join.mutate({ name: field("name"), email: field("email"), password: field("password") })
        }
      >
        <Field label="Name" hint="Shown beside your decisions." error={fieldError(join.error, "name")}>
          {(control) => <Input {...control} name="name" autoComplete="name" required autoFocus />}
        </Field>
        <Field label="Email" error={fieldError(join.error, "email")}>
          {(control) => <Input {...control} name="email" type="email" autoComplete="username" required />}
        </Field>
        <Field label="Password" hint="At least 8 characters." error={fieldError(join.error, "password")}>
          {(control) => (
            <Input
              {...control}
              name="password"
              type="password"
              autoComplete="new-password"
              minLength={8}
              required
            />
          )}
        </Field>
        <ErrorNotice error={join.error} />
        <Button type="submit" variant="primary" size="lg" busy={join.isPending || join.isSuccess}>
          Create account
        </Button>
      </Form>
    </Doorway>
  );
}
