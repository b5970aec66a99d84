"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useState } from "react";
import { fieldError } from "@/components/api/errors";
import { useTRPC } from "@/components/api/trpc";
import { buttonStyle } from "@/components/ui/button";
import { CopyableCommand } from "@/components/ui/copy";
import { Form } from "@/components/ui/form";
import { InputField } from "@/components/ui/input";
import { Loaded } from "@/components/ui/states";
import type { DeviceView, WaitingLogin } from "@/server/features/team/wire";
import { ApproveDevice } from "./approve-device";
import { Submit } from "./link-forms";
import { StandalonePage } from "./standalone-page";

type Found = WaitingLogin & { code: string };

/** Where a person answers `countersign login`. */
export function DeviceLogin() {
  const me = useQuery(useTRPC().session.me.queryOptions());
  const [found, setFound] = useState<Found | null>(null);
  const [answer, setAnswer] = useState<DeviceView | "refused" | null>(null);

  if (answer === "refused")
    return (
      <StandalonePage title="Login refused" lead="That device got no key, and its code no longer works.">
        <InboxLink />
      </StandalonePage>
    );
  if (answer)
    return (
      <StandalonePage
        title="Device approved"
        lead={`${answer.name} can now send work to ${answer.project.name} in your name. Back in your terminal, install the hooks:`}
      >
        <CopyableCommand text="countersign setup" />
        <InboxLink />
      </StandalonePage>
    );
  if (!found)
    return (
      <StandalonePage title="Log in a device" lead="Type the code that your terminal shows.">
        <CodeForm onFound={setFound} />
      </StandalonePage>
    );
  return (
    <StandalonePage title="Approve this device?">
      <Loaded query={me}>
        {(person) => (
          <ApproveDevice me={person} login={found} onAnswer={setAnswer} onBack={() => setFound(null)} />
        )}
      </Loaded>
    </StandalonePage>
  );
}

/** The code is never taken from the address: a link from someone else could then approve their device in two clicks. */
function CodeForm({ onFound }: { onFound: (found: Found) => void }) {
  const find = useMutation(
    useTRPC().devices.findLogin.mutationOptions({
      onSuccess: (login, { code }) => onFound({ ...login, code }),
    }),
  );
  const wrong = fieldError(find.error, "code");
  return (
    <Form onSubmit={(field) => find.mutate({ code: field("code") })}>
      <InputField
        label="Code"
        hint="Never type a code that someone else sent you."
        error={wrong}
        name="code"
        placeholder="XXXX-XXXX"
        maxLength={40}
        autoComplete="off"
        autoCapitalize="characters"
        spellCheck={false}
        required
        autoFocus
        className="h-11 text-center font-mono text-xl uppercase tracking-widest max-md:text-xl"
      />
      <Submit call={{ ...find, error: wrong ? null : find.error }}>Continue</Submit>
    </Form>
  );
}

function InboxLink() {
  return (
    <Link href="/" className={buttonStyle({ size: "lg" })}>
      Go to the inbox
    </Link>
  );
}
