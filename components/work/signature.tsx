import { Prose } from "@/components/document/prose";
import { reveal } from "@/components/document/reveal";
import { StatusBadge } from "@/components/ui/badge";
import { Labelled } from "@/components/ui/layout";
import { Time } from "@/components/ui/time";
import type { Signature } from "@/server/features/work/wire";
import { plural } from "@/server/protocol/text";
import { UNREAD_LABELS, WHAT_A_SIGNATURE_MEANS } from "@/server/protocol/work/wording";
import { CHECK_OUTCOMES } from "./looks";
import { List, Name } from "./parts";

/** What a signature rests on, beside what it leaves out. */
export function SignatureView({ signature }: { signature: Signature }) {
  const { signers, files, files_left_out, checks, unread, set_aside, waived, manual } = signature;
  const observed = signature.rests_on === "observed";
  const names = signers.map(({ name, kind }) => `${reveal(name)} (${kind})`).join(" and ");
  return (
    <div className="@container flex flex-col gap-3 p-3">
      <div className="grid @4xl:grid-cols-2 items-start gap-x-6 gap-y-3 *:empty:hidden">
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
                    <span className="flex items-center gap-2">
                      <Name text={command} /> <StatusBadge {...CHECK_OUTCOMES[outcome]} />
                    </span>
                  )}
                </List>
              ),
          }}
        />
        <Labelled
          entries={{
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
            Waived: waived.length > 0 && (
              <Excused
                items={waived.map(({ text, reason, by }) => ({ text, why: `${by.name}: ${reason}` }))}
              />
            ),
            "Set aside": set_aside.length > 0 && <Excused items={set_aside} />,
            "Left to a person": manual.length > 0 && (
              <List of={manual}>{(text) => <Prose text={text} />}</List>
            ),
          }}
        />
      </div>
      {observed && <p className="text-muted text-xs">{WHAT_A_SIGNATURE_MEANS}</p>}
    </div>
  );
}

function Excused({ items }: { items: Signature["set_aside"] }) {
  return (
    <List of={items}>
      {({ text, why }) => (
        <>
          <Prose text={text} />
          <Prose text={why} className="text-muted" />
        </>
      )}
    </List>
  );
}
