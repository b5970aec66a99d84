import type { ReactNode } from "react";
import { Prose } from "@/components/document/prose";
import { reveal } from "@/components/document/reveal";
import { StatusBadge, TONE_FILL, TONE_TEXT } from "@/components/ui/badge";
import { cn } from "@/components/ui/cn";
import { Facts, Labelled } from "@/components/ui/layout";
import { Time } from "@/components/ui/time";
import type { Signature, WorkView } from "@/server/features/work/wire";
import { plural } from "@/server/protocol/text";
import type { CheckoutFacts } from "@/server/protocol/work/evidence";
import { UNREAD_LABELS, WHAT_A_SIGNATURE_MEANS } from "@/server/protocol/work/wording";
import { CHECK_OUTCOMES } from "./looks";
import { BOX, List, Name } from "./parts";
import { attemptText, standingOf } from "./standing";

/** Where the work stands, whichever attempt is on screen. */
export function Summary({ work, action }: { work: WorkView; action?: ReactNode }) {
  const { tone, icon: Icon, label, detail } = standingOf(work);
  const { run, signature } = work;
  return (
    <section aria-label="Where the work stands" className={BOX}>
      <div className={cn("flex flex-wrap items-center gap-2 px-3 py-2.5", TONE_FILL[tone])}>
        <div role="status" className="min-w-0 flex-1 basis-64">
          <div className="flex flex-wrap items-center justify-between gap-x-3">
            <h2
              className={cn(
                "flex items-center gap-2 font-medium text-base",
                tone !== "neutral" && TONE_TEXT[tone],
              )}
            >
              <Icon aria-hidden className="size-4 shrink-0" />
              {label}
            </h2>
            {(run.phase === "build" || work.validation) && (
              <span className="font-medium tabular-nums">{attemptText(work)}</span>
            )}
          </div>
          <p className="wrap-anywhere mt-0.5 line-clamp-4">{reveal(detail)}</p>
        </div>
        {action}
      </div>
      {signature && <SignatureView signature={signature} />}
      {run.checkout && <Checkout {...run.checkout} />}
    </section>
  );
}

function Checkout({ repository, branch, commit }: CheckoutFacts) {
  return (
    <Facts className="bg-panel px-3 py-1.5">
      <Name text={repository} />
      <span>
        {branch === null ? (
          "No branch"
        ) : (
          <>
            Branch <Name text={branch} />
          </>
        )}
      </span>
      <span title={commit ?? undefined}>
        {commit ? (
          <>
            Base commit <Name text={commit.slice(0, 10)} />
          </>
        ) : (
          "Before the first commit"
        )}
      </span>
    </Facts>
  );
}

function SignatureView({ signature }: { signature: Signature }) {
  const { signers, files, files_left_out, checks, unread, set_aside, manual } = signature;
  const observed = signature.rests_on === "observed";
  const names = signers.map(({ name, kind }) => `${reveal(name)} (${kind})`).join(" and ");
  return (
    <div className="@container flex flex-col gap-3 p-3">
      <Labelled
        entries={{
          [observed ? "Signed by" : "Passed by"]: (
            <>
              {names}, <Time at={signature.created_at} />
            </>
          ),
          Covers: observed ? plural(files, "changed file") : "No code",
          "Not covered": files_left_out > 0 && `${plural(files_left_out, "changed file")} beyond the limit`,
          Checks:
            checks.length === 0 ? (
              "None was run"
            ) : (
              <List of={checks}>
                {({ command, outcome }) => (
                  <>
                    <Name text={command} /> <StatusBadge {...CHECK_OUTCOMES[outcome]} />
                  </>
                )}
              </List>
            ),
          "Changed by checks": signature.changed_by_checks.length > 0 && (
            <>
              <List of={signature.changed_by_checks}>{(path) => <Name text={path} />}</List>
              <p className="text-muted text-xs">What the checks wrote is not covered.</p>
            </>
          ),
          Unread: unread.length > 0 && (
            <List of={unread}>
              {({ path, reason }) => (
                <>
                  <Name text={path} /> <span className="text-muted">({UNREAD_LABELS[reason]})</span>
                </>
              )}
            </List>
          ),
          "Set aside": set_aside.length > 0 && (
            <List of={set_aside}>
              {({ text, why }) => (
                <>
                  <Prose text={text} />
                  <Prose text={why} className="*:text-muted!" />
                </>
              )}
            </List>
          ),
          "Left to a person": manual.length > 0 && <List of={manual}>{(text) => <Prose text={text} />}</List>,
        }}
      />
      {observed && <p className="text-muted text-xs">{WHAT_A_SIGNATURE_MEANS}</p>}
    </div>
  );
}
