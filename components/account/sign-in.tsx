"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import { useTRPC } from "@/components/api/trpc";
import { Form } from "@/components/ui/form";
import { InputField } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { nextPage, signIn } from "./auth";
import { Submit } from "./link-forms";
import { SingleSignOn, singleSignOnFailure } from "./single-sign-on";
import { StandalonePage } from "./standalone-page";

export function SignIn() {
  const options = useQuery(useTRPC().session.signInOptions.queryOptions());
  const attempt = useMutation({ mutationFn: signIn });
  const failure = useSearchParams().get("error");
  return (
    <StandalonePage title="Sign in">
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
        <InputField label="Email" name="email" type="email" autoComplete="username" required autoFocus />
        <InputField
          label="Password"
          name="password"
          type="password"
          autoComplete="current-password"
          required
        />
        <Submit call={attempt}>Sign in</Submit>
      </Form>
      <p className="text-muted text-xs">
        Locked out? The server's operator can run <code className="font-mono">countersign recover</code> for
        you.
      </p>
    </StandalonePage>
  );
}
