"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import { useTRPC } from "@/components/api/trpc";
import { Button } from "@/components/ui/button";
import { Form } from "@/components/ui/form";
import { Field, Input } from "@/components/ui/input";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { nextPage, signIn } from "./auth";
import { Doorway } from "./doorway";
import { SingleSignOn, singleSignOnFailure } from "./single-sign-on";

export function SignIn() {
  const options = useQuery(useTRPC().session.signInOptions.queryOptions());
  const attempt = useMutation({ mutationFn: signIn });
  const failure = useSearchParams().get("error");
  return (
    <Doorway title="Sign in">
      {options.data?.has_admin === false && (
        <Notice tone="accent" title="There are no accounts yet.">
          Open the link that the server printed when it started. It makes you the first admin.
        </Notice>
      )}
      {failure && attempt.isIdle && (
        <Notice tone="danger" role="alert">
          {singleSignOnFailure(failure)}
        </Notice>
      )}
      <SingleSignOn next={nextPage} />
      <Form onSubmit={(field) => attempt.mutate({ email: field("email"), password: field("password") })}>
        <Field label="Email">
          {(control) => (
            <Input {...control} name="email" type="email" autoComplete="username" required autoFocus />
          )}
        </Field>
        <Field label="Password">
          {(control) => (
            <Input {...control} name="password" type="password" autoComplete="current-password" required />
          )}
        </Field>
        <ErrorNotice error={attempt.error} />
        <Button type="submit" variant="primary" size="lg" busy={attempt.isPending || attempt.isSuccess}>
          Sign in
        </Button>
      </Form>
      <p className="text-muted text-xs">
        Locked out? The server's operator can run <code className="font-mono">countersign recover</code> for
        you.
      </p>
    </Doorway>
  );
}
