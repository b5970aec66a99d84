"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { messageOf } from "@/components/api/errors";
import { IMMUTABLE, trpcClient } from "@/components/api/trpc";
import { buttonStyle } from "@/components/ui/button";
import { CreateAccount, Join, linkToken, Recover } from "./link-forms";
import { SingleSignOn } from "./single-sign-on";
import { StandalonePage } from "./standalone-page";

export function Welcome() {
  const { data: link, error } = useQuery({
    queryKey: [["invitation"]],
    queryFn: async () => {
      if (!linkToken()) throw new Error("The part after # is missing. Copy the whole link.");
      return trpcClient.session.invitation.mutate({ token: linkToken() });
    },
    retry: false,
    ...IMMUTABLE,
  });

  if (error)
    return (
      <StandalonePage title="This link does not work" lead={messageOf(error)}>
        <Link href="/sign-in" className={buttonStyle({ variant: "primary", size: "lg" })}>
          Sign in
        </Link>
      </StandalonePage>
    );
  if (!link) return <StandalonePage title="Welcome" lead="Checking your link…" />;

  if (link.kind === "first_admin")
    return (
      <StandalonePage
        title="Create your account"
        lead="You will be this server's first admin. The link works once."
      >
        <CreateAccount />
      </StandalonePage>
    );
  if (link.kind === "recovery")
    return (
      <StandalonePage
        title="Set a new password"
        lead="This ends the account's other sessions. The link works once."
      >
        <Recover email={link.email} />
      </StandalonePage>
    );
  return (
    <StandalonePage
      title={`Join ${link.project}`}
      lead={`${link.invited_by} invited you, with the ${link.role} role.`}
    >
      {/* A new account takes up its invitations as it is made. One that exists comes back here to join. */}
      {!link.signed_in && <SingleSignOn next={() => (link.has_account ? location.href : "/")} />}
      {link.has_account ? (
        <Join email={link.email} signedIn={link.signed_in} />
      ) : (
        <CreateAccount email={link.email} />
      )}
    </StandalonePage>
  );
}
