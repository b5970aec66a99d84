import { useMutation, useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { Button } from "@/components/ui/button";
import { ErrorNotice } from "@/components/ui/notice";
import { leaveForProvider } from "./auth";

const FAILURES = new Map([
  ["not_invited", "That address has no account here and no open invitation. Ask an admin to invite it."],
  ["email_not_verified", "Your identity provider has not verified your email address."],
  ["account_not_linked", "Your identity provider has not verified your email address. Use your password."],
  ["other_identity", "That address's account is linked to another identity. Ask the server's operator."],
  ["access_denied", "Your identity provider refused the sign-in."],
  ["state_mismatch", "The sign-in took too long, or began at another address of this server. Try again."],
]);

/** Only our own words: anyone can put text in a link to this page. */
export function singleSignOnFailure(code: string): string {
  return FAILURES.get(code) ?? "Single sign-on failed. Try again; the server's log has the cause.";
}

/** Goes above a password form, where the server has an identity provider. */
export function SingleSignOn({ next }: { next: () => string }) {
  const provider = useQuery(useTRPC().session.signInOptions.queryOptions()).data?.single_sign_on;
  const leave = useMutation({ mutationFn: leaveForProvider });
  if (!provider) return null;
  return (
    <>
      <Button size="lg" busy={leave.isPending} onClick={() => leave.mutate(next())}>
        Continue with {provider}
      </Button>
      <ErrorNotice error={leave.error} />
      <p className="flex items-center gap-3 text-muted text-xs before:flex-1 before:border-t after:flex-1 after:border-t">
        or
      </p>
    </>
  );
}
