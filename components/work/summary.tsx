import type { ReactNode } from "react";
import { reveal } from "@/components/document/reveal";
import { TONE_FILL, TONE_TEXT } from "@/components/ui/badge";
import { cn } from "@/components/ui/cn";
import { Facts } from "@/components/ui/layout";
import { Time } from "@/components/ui/time";
import type { WorkView } from "@/server/features/work/wire";
import { hasEnded } from "@/server/protocol/run/state";
import type { CheckoutFacts } from "@/server/protocol/work/evidence";
import type { Attempt } from "@/server/protocol/work/records";
import { BOX, Name } from "./parts";
import { SignatureView } from "./signature";
import { attemptText, workLook } from "./standing";

/** Where the work stands, whichever attempt is on screen. */
export function Summary({ work, shown, action }: { work: WorkView; shown?: Attempt; action?: ReactNode }) {
  const { tone, icon: Icon, label, detail } = workLook(work);
  const { run, signature, revocations } = work;
  return (
    <section aria-label="Where the work stands" className={BOX}>
      <div className={cn("flex flex-wrap items-center gap-2 px-3 py-2", TONE_FILL[tone])}>
        <div
          role="status"
          className="flex min-w-0 flex-1 basis-64 flex-wrap items-baseline gap-x-3 gap-y-0.5"
        >
          <h2 className={cn("font-medium text-base", tone !== "neutral" && TONE_TEXT[tone])}>
            <Icon aria-hidden className="-mt-0.5 mr-2 inline size-4" />
            {label}
          </h2>
          <p className="wrap-anywhere line-clamp-4">
            {reveal(detail)}{" "}
            {!hasEnded(run) && (run.phase === "build" || work.validation) && (
              <span className="whitespace-nowrap tabular-nums">{attemptText(work)}.</span>
            )}
          </p>
        </div>
        {action}
      </div>
      {signature && <SignatureView signature={signature} />}
      {revocations.map(({ attempt, by, created_at }) => (
        <p key={created_at} className="px-3 py-1.5">
          {reveal(by.name)} revoked the signature on attempt {attempt}, <Time at={created_at} />.
        </p>
      ))}
      {run.checkout && (
        <Checkout {...run.checkout}>{shown && <Collection run={run} attempt={shown} />}</Checkout>
      )}
    </section>
  );
}

function Collection({ run, attempt }: { run: WorkView["run"]; attempt: Attempt }) {
  return (
    <>
      <span>
        Collected by {reveal(attempt.collected_by.name)} <Time at={attempt.created_at} />
      </span>
      {attempt.revision !== run.revision && <span>For revision {attempt.revision} of the plan</span>}
      {attempt.directions < run.directions.length && <span>Before direction {attempt.directions + 1}</span>}
    </>
  );
}

function Checkout({ repository, branch, commit, children }: CheckoutFacts & { children: ReactNode }) {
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
      {children}
    </Facts>
  );
}
